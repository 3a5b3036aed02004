#!/bin/sh
# Train the bundled model, from the repository's root, with Xinda's train extra. It resumes.
#   sh recipes/bundled.sh DATA                 in the stages that made the bundled weights
#   sh recipes/bundled.sh DATA STEPS [MODEL]   in one stage, from scratch or on from MODEL
#   sh recipes/bundled.sh DATA taught          from a teacher, which it trains first; for a GPU
set -eu
export LC_ALL=C  # the files' order decides which of two duplicates is kept

data=$1

train() {
    recipe=$1 run=$2
    shift 2
    cat "recipes/$recipe.toml" recipes/mix.toml > "runs/$recipe.toml"
    case $recipe in further | last)  # these are under one epoch, and end on more everyday text
        sed -i.bak 's/^"tatoeba.tsv" = [1-9].*/"tatoeba.tsv" = 10.0/' "runs/$recipe.toml"
    esac
    xinda train runs/corpus/*.tsv -o "$run" --config "runs/$recipe.toml" --dev runs/dev.tsv "$@"
}

[ -d runs/corpus ] || { python recipes/gather.py "$data" runs/gathering && mv runs/gathering runs/corpus; }
for set in flores kubernetes rust-book; do
    paste "$data/dev/$set/source.en" "$data/dev/$set/reference.zh" | awk 'NR % 8 == 0'
done > runs/dev.tsv

case $#:${2-} in
    1:)
        train untaught runs/first --steps 4000
        train further runs/second --steps 2340 --from runs/first
        train last runs/bundled --steps 1080 --from runs/second
        ;;
    2:taught)
        train teacher runs/teacher --steps 5000
        train bundled runs/bundled --steps 6000
        ;;
    2:*) train untaught runs/bundled --steps "$2" ;;
    *) train further runs/bundled --steps "$2" --from "$3" ;;
esac
python recipes/ship.py runs/bundled
