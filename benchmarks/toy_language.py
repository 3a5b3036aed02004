"""A toy language pair with reordering, which any working network should learn in a minute."""

import random

NOUNS = {
    "cat": "猫", "dog": "狗", "teacher": "老师", "student": "学生", "doctor": "医生",
    "farmer": "农民", "driver": "司机", "child": "孩子", "bird": "鸟", "horse": "马",
    "soldier": "士兵", "lawyer": "律师", "singer": "歌手", "worker": "工人", "nurse": "护士",
    "king": "国王", "tiger": "老虎", "monkey": "猴子", "writer": "作家", "cook": "厨师",
    "pilot": "飞行员", "guest": "客人", "judge": "法官", "rabbit": "兔子", "painter": "画家",
}  # fmt: skip
ADJECTIVES = {
    "old": "年老", "young": "年轻", "clever": "聪明", "happy": "快乐", "quiet": "安静",
    "brave": "勇敢", "lazy": "懒惰", "tall": "高大", "tired": "疲倦", "strange": "奇怪",
}  # fmt: skip
VERBS = {
    "sees": "看见", "follows": "跟随", "helps": "帮助", "finds": "找到", "likes": "喜欢",
    "calls": "呼叫", "thanks": "感谢", "teaches": "教导", "visits": "拜访", "fears": "害怕",
}  # fmt: skip
PLACES = {
    "park": "公园", "school": "学校", "kitchen": "厨房", "forest": "森林", "market": "市场",
    "garden": "花园", "station": "车站", "library": "图书馆",
}  # fmt: skip
TIMES = {"today": "今天", "tonight": "今晚", "tomorrow": "明天", "often": "经常"}

Pair = tuple[str, str]


def make_pairs(count: int, seed: int = 0) -> list[Pair]:
    """Owners, places and times follow their phrase in English, and go before it in Chinese."""
    rng = random.Random(seed)

    def pick(words: dict[str, str]) -> Pair:
        return rng.choice(list(words.items()))

    def phrase(may_be_owned: bool = True) -> Pair:
        english, chinese = pick(NOUNS)
        if rng.random() < 0.5:
            adjective = pick(ADJECTIVES)
            english, chinese = f"{adjective[0]} {english}", f"{adjective[1]}的{chinese}"
        if may_be_owned and rng.random() < 0.3:
            owner = phrase(may_be_owned=False)
            english, chinese = f"{english} of {owner[0]}", f"{owner[1]}的{chinese}"
        return f"the {english}", chinese

    pairs: dict[str, str] = {}
    while len(pairs) < count:
        subject, verb, thing = phrase(), pick(VERBS), phrase()
        english, chinese = f"{verb[0]} {thing[0]}", verb[1] + thing[1]
        if rng.random() < 0.5:
            place = pick(PLACES)
            english, chinese = f"{english} in the {place[0]}", f"在{place[1]}{chinese}"
        if rng.random() < 0.4:
            time = pick(TIMES)
            english, chinese = f"{english} {time[0]}", time[1] + chinese
        pairs[f"{subject[0].capitalize()} {english}."] = f"{subject[1]}{chinese}。"
    return list(pairs.items())
