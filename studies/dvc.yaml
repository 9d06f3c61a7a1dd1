# Separate from ../dvc.yaml, so that `dvc repro` does not run the studies. Their outputs are small and are not
# in DVC's cache, so that `dvc pull` does not fail on a study that never ran.
vars:
  - ../params.yaml:pair

stages:
  study:
    foreach: ${studies}
    do:
      wdir: ..
      cmd: python -m wahei.stages.study "${key}"
      # The task cache is keyed by the code that each task imports, so a rerun after other edits is quick.
      deps:
        - stages/study.py
        - stages/common.py
        - stages/vector_files.py
        - src/wahei
        - inputs/${pair}
        - data/corpus
        - data/text
        - data/sentences
        - data/dictionary
        - models/vectors/${item.vectors}
      params:
        - pair
        - random_seed
        - device
        - mt.backend
        - mt.size
        - mt.sizes
        - studies/params.yaml:
      outs:
        - studies/results/${key}: {cache: false}
        - studies/plots/${key}: {cache: false}

  errors:
    wdir: ..
    cmd: python -m wahei.stages.study errors
    deps:
      - stages/study.py
      - stages/common.py
      - stages/vector_files.py
      - src/wahei
      - data/corpus
      - data/sentences
      - data/dictionary
      - models/vectors/${errors.vectors}
      - ${errors.model}
    params:
      - pair
      - studies/params.yaml: [errors]
    outs:
      - studies/results/errors: {cache: false}

plots:
  - plots: {template: studies/curves.json, x: x, y: y}
