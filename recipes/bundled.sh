#!/bin/sh
# Train the bundled model: sh recipes/bundled.sh DATA [STEPS [MODEL_TO_GO_ON_FROM]]
# Run it from the repository's root, with Xinda and its train extra installed. It resumes.
set -eu
export LC_ALL=C  # the files' order decides which of two duplicates is kept

data=$1
steps=${2:-6700}
run=runs/bundled

[ -d runs/corpus ] || { python recipes/gather.py "$data" runs/gathering && mv runs/gathering runs/corpus; }
for set in flores kubernetes rust-book; do
    paste "$data/dev/$set/source.en" "$data/dev/$set/reference.zh" | awk 'NR % 8 == 0'
done > runs/dev.tsv

xinda train runs/corpus/*.tsv -o $run --config recipes/bundled.toml --dev runs/dev.tsv \
    --steps "$steps" ${3:+--from "$3"}

cp $run/model.json $run/vocabulary.model $run/*.safetensors $run/*.onnx src/xinda/models/en-zh/
