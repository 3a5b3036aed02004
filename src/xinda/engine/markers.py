"""The reserved ids at the start of every vocabulary. No text encodes to them.

Trained models depend on these numbers: give new meanings to `SPARE` ids, and move none.
"""

PAD, START, END, UNKNOWN = range(4)

# The encoder sees a term as: TERMS[n] source words AS target words TERM_END.
AS, TERM_END = 4, 5

# It sees a lone slot as LONES[n] and one of these, which tells what part the slot plays.
IS_NAME, IS_NUMBER, IS_PLACEHOLDER, IS_MARKUP = range(6, 10)

SPARE = range(10, 32)

# The decoder writes one of these for each slot. OPENINGS[n] pairs with CLOSINGS[n].
TERMS = range(32, 48)
LONES = range(48, 64)
OPENINGS = range(64, 72)
CLOSINGS = range(72, 80)
SLOTS = range(TERMS.start, CLOSINGS.stop)

FIRST_TEXT_ID = SLOTS.stop


def closing_of(opening: int) -> int:
    return opening + len(OPENINGS)
