#!/bin/sh
# Train the bundled model, from the repository's root, with Xinda's train extra. It resumes.
#   sh recipes/bundled.sh DATA                 a teacher, and the model from it; for a GPU
#   sh recipes/bundled.sh DATA STEPS [MODEL]   without a teacher, from scratch or on from MODEL
set -eu
export LC_ALL=C  # the files' order decides which of two duplicates is kept

data=$1

train() {
    recipe=$1 run=$2
    shift 2
    cat "recipes/$recipe.toml" recipes/mix.toml > "runs/$recipe.toml"
    xinda train runs/corpus/*.tsv -o "$run" --config "runs/$recipe.toml" --dev runs/dev.tsv "$@"
}

[ -d runs/corpus ] || { python recipes/gather.py "$data" runs/gathering && mv runs/gathering runs/corpus; }
for set in flores kubernetes rust-book; do
    paste "$data/dev/$set/source.en" "$data/dev/$set/reference.zh" | awk 'NR % 8 == 0'
done > runs/dev.tsv

if [ $# -gt 1 ]; then
    train untaught runs/bundled --steps "$2" ${3:+--from "$3"}
else
    train teacher runs/teacher --steps 5000
    train bundled runs/bundled --steps 6000
fi

cd runs/bundled
cp model.json vocabulary.model ./*.safetensors ./*.onnx ../../src/xinda/models/en-zh/
