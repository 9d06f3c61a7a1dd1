# Each stage lists its module and data, then the packages that it imports; tests/pipeline checks those lists.
stages:
  fetch:
    cmd: python -m wahei.stages.fetch
    deps: [stages/fetch.py, stages/common.py,
           src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/datasets]
    params: [pair, "pairs.${pair}"]
    outs: [data/fetched]

  crawl:
    foreach: ${crawls}
    do:
      cmd: python -m wahei.stages.crawl "${key}"
      deps: [stages/crawl.py, stages/common.py,
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/crawler, src/wahei/datasets]
      params: ["crawls.${key}", "pairs.${item.pair}.${item.side}"]
      outs: ["inputs/${item.pair}/crawled/${key}.txt", "inputs/${item.pair}/crawled/${key}.jsonl"]

  clean:
    cmd: python -m wahei.stages.clean
    deps: [stages/clean.py, stages/common.py, data/fetched, "inputs/${pair}",
           src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
           src/wahei/corpus, src/wahei/dictionary, src/wahei/transliteration, src/wahei/word_alignment,
           src/wahei/sentence_alignment, src/wahei/datasets]
    params: [pair, "pairs.${pair}", crawls, hold_out]
    outs: [data/corpus, data/text, data/sentences, metrics/corpus.json: {cache: false}]

  split:
    cmd: python -m wahei.stages.split
    deps: [stages/split.py, stages/common.py, data/fetched, "inputs/${pair}", data/corpus, data/sentences,
           src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/corpus,
           src/wahei/dictionary, src/wahei/datasets]
    params: [pair, "pairs.${pair}", split]
    outs: [data/dictionary]

  embed:
    foreach: ${vectors}
    do:
      cmd: python -m wahei.stages.embed "${key}"
      deps: [stages/embed.py, stages/common.py, data/corpus,
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/corpus,
             src/wahei/vectors]
      params: ["vectors.${key}", random_seed]
      outs: ["models/vectors/${key}"]

  encoder:
    foreach: ${encoders}
    do:
      cmd: python -m wahei.stages.encoder "${key}"
      deps: [stages/encoder.py, stages/common.py, data/corpus, data/dictionary/train.tsv,
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/corpus,
             src/wahei/dictionary, src/wahei/lm]
      params: ["encoders.${key}.model", embert, random_seed, device]
      outs: ["models/encoders/${key}"]

  encode:
    foreach: ${encoder_vectors}
    do:
      cmd: python -m wahei.stages.encode "${key}"
      deps: [stages/encode.py, stages/common.py, data/corpus, "models/encoders/${item.encoder}",
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/corpus,
             src/wahei/vectors, src/wahei/lm]
      params: ["encoder_vectors.${key}", "encoders.${item.encoder}", device]
      outs: ["models/vectors/${key}"]

  centrality:
    cmd: python -m wahei.stages.centrality
    deps: [stages/centrality.py, stages/common.py, data/corpus,
           src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/corpus]
    outs: [data/centrality]

  select_seeds:
    cmd: python -m wahei.stages.select_seeds
    deps: [stages/select_seeds.py, stages/common.py, data/centrality, data/dictionary/train.tsv,
           src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/corpus, src/wahei/dictionary]
    outs: [data/seeds]

  align:
    foreach: ${maps}
    do: &align
      cmd: python -m wahei.stages.align maps "${key}"
      deps: [stages/align.py, stages/common.py, stages/vector_files.py, "models/vectors/${item.vectors}",
             data/centrality, data/seeds,
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
             src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/phrases, src/wahei/entries,
             src/wahei/models, src/wahei/mapping]
      params: ["maps.${key}", random_seed, device]
      outs: ["models/maps/${key}"]

  align_regularised:
    foreach: ${regularised_maps}
    do:
      <<: *align
      cmd: python -m wahei.stages.align regularised_maps "${key}"
      params: ["regularised_maps.${key}", lambda_delta, random_seed, device]

  tune:
    foreach: ${tuned_maps}
    do:
      cmd: python -m wahei.stages.tune "${key}"
      deps: [stages/tune.py, stages/common.py, "models/encoders/${item.encoder}",
             "models/maps/${item.static}",
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
             src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/phrases, src/wahei/entries,
             src/wahei/models, src/wahei/mapping, src/wahei/lm]
      params: ["tuned_maps.${key}", "encoders.${item.encoder}", random_seed, device]
      outs: ["models/maps/${key}"]

  fuse:
    foreach: ${fused_maps}
    do:
      cmd: python -m wahei.stages.fuse "${key}"
      deps: [stages/fuse.py, stages/common.py, "models/maps/${item.static}", "models/maps/${item.tuned}",
             data/dictionary/dev.tsv,
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
             src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/phrases, src/wahei/entries,
             src/wahei/models, src/wahei/evaluation, src/wahei/mapping, src/wahei/lm]
      params: ["fused_maps.${key}", device]
      outs: ["models/maps/${key}"]

  induce:
    cmd: python -m wahei.stages.induce
    deps: [stages/induce.py, stages/common.py, data/text, data/dictionary/train.tsv,
           src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
           src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/transliteration,
           src/wahei/word_alignment, src/wahei/sentence_alignment, src/wahei/phrases, src/wahei/entries,
           src/wahei/models, src/wahei/datasets, src/wahei/mapping, src/wahei/induction]
    params: ["pairs.${pair}.source", "pairs.${pair}.target", random_seed]
    outs: [models/maps/induce]

  evaluate:
    foreach: ${maps}
    do: &evaluate
      cmd: python -m wahei.stages.evaluate "${key}"
      deps: [stages/evaluate.py, stages/common.py, "models/maps/${key}", data/dictionary, data/sentences,
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
             src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/phrases, src/wahei/entries,
             src/wahei/models, src/wahei/evaluation]
      outs: ["metrics/maps/${key}.json": {cache: false}]

  evaluate_regularised: {foreach: "${regularised_maps}", do: *evaluate}
  evaluate_tuned: {foreach: "${tuned_maps}", do: *evaluate}
  evaluate_fused: {foreach: "${fused_maps}", do: *evaluate}
  evaluate_induced: {foreach: {induce: null}, do: *evaluate}

  llm_open:
    foreach: ${llm.models}
    do:
      cmd: python -m wahei.stages.llm_open "${item}"
      deps: [stages/llm_open.py, stages/common.py, stages/llm_common.py,
             src/wahei/utils, src/wahei/io, src/wahei/lm]
      params: [llm.trust_remote_code]
      always_changed: true  # DVC cannot see a model's weights change
      outs: ["models/llm/${item}/opened.json"]

  llm_pretrain:
    foreach: ${llm.models}
    do:
      cmd: python -m wahei.stages.llm_pretrain "${item}"
      deps: [stages/llm_pretrain.py, stages/common.py, stages/llm_common.py, data/text,
             "models/llm/${item}/opened.json",
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/corpus,
             src/wahei/lm]
      params: [llm.pretrain, llm.mixed_precision, random_seed, device]
      outs: ["models/llm/${item}/continued"]

  llm_evaluate:
    matrix: {model: "${llm.models}", setting: "${llm.settings}"}
    cmd: python -m wahei.stages.llm_evaluate "${item.model}" "${item.setting}"
    deps: [stages/llm_evaluate.py, stages/common.py, stages/llm_common.py, data/dictionary,
           "models/maps/${llm.base}", "models/llm/${item.model}/opened.json",
           "models/llm/${item.model}/continued",
           src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
           src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/phrases, src/wahei/entries,
           src/wahei/models, src/wahei/evaluation, src/wahei/mapping, src/wahei/lm]
    params: ["llm.${item.setting}", llm.base, llm.test_words, llm.mixed_precision, random_seed, device]
    outs: ["metrics/llm/${item.model}/${item.setting}.details.json": {cache: false}]
    metrics: ["metrics/llm/${item.model}/${item.setting}.json": {cache: false}]

  mt_signature:
    foreach: ${mt.maps}
    do:
      cmd: python -m wahei.stages.mt_signature "${item}"
      deps: [stages/mt_signature.py, stages/common.py, "models/maps/${item}",
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
             src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/phrases, src/wahei/entries,
             src/wahei/models, src/wahei/mt]
      outs: ["models/signatures/${item}.json"]

  mt_control:
    foreach: ${mt.maps}
    do:
      cmd: python -m wahei.stages.mt_train "${item}" random
      deps: [stages/mt_train.py, stages/common.py, "models/signatures/${item}.json", data/text,
             data/sentences/dev.tsv,
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
             src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/phrases, src/wahei/entries,
             src/wahei/models, src/wahei/lm, src/wahei/mt]
      params: [mt.backend, mt.reverse, mt.frozen, mt.size, "mt.sizes.${mt.size}", random_seed, device]
      outs: ["models/mt/${item}/random"]

  mt_train:
    foreach: ${mt.maps}
    do:
      cmd: python -m wahei.stages.mt_train "${item}" space
      deps: [stages/mt_train.py, stages/common.py, "models/maps/${item}", data/text, data/sentences/dev.tsv,
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
             src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/phrases, src/wahei/entries,
             src/wahei/models, src/wahei/lm, src/wahei/mt]
      params: [mt.backend, mt.reverse, mt.frozen, mt.size, "mt.sizes.${mt.size}", random_seed, device]
      outs: ["models/mt/${item}/space"]

  mt_evaluate:
    foreach: ${mt.maps}
    do:
      cmd: python -m wahei.stages.mt_evaluate "${item}"
      deps: [stages/mt_evaluate.py, stages/common.py, "models/mt/${item}", data/sentences/test.tsv,
             src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
             src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/models, src/wahei/lm,
             src/wahei/mt]
      params: [mt.beam, device]
      outs: ["data/translations/${item}", "metrics/maps/mt/${item}.json": {cache: false}]

  summarise:
    cmd: python -m wahei.stages.summarise
    deps: [stages/summarise.py, stages/common.py, metrics/maps,
           src/wahei/utils, src/wahei/io]
    params: [maps, regularised_maps, tuned_maps, fused_maps, mt.maps]
    metrics: [metrics/summary.json: {cache: false}]

  report:
    cmd: python -m wahei.stages.report
    deps: [stages/report.py, stages/common.py, metrics/summary.json, metrics/corpus.json, metrics/maps,
           models/maps, data/corpus, data/dictionary,
           src/wahei/utils, src/wahei/io, src/wahei/text, src/wahei/morphology, src/wahei/search,
           src/wahei/corpus, src/wahei/dictionary, src/wahei/vectors, src/wahei/phrases, src/wahei/entries,
           src/wahei/models, src/wahei/evaluation, src/wahei/reporting]
    outs: [report.html, metrics/plots: {cache: false}]

plots:
  - metrics/plots/methods.csv:
      {template: stages/plots/methods.json, title: Methods, x: y, y: series, x_label: P@k (%)}
  - metrics/plots/precision-at-k.csv:
      &curve {template: stages/plots/curves.json, x: x, y: y,
              title: Precision at k, x_label: Candidates, y_label: P@k (%)}
  - metrics/plots/frequency.csv:
      {<<: *curve, title: By frequency, x_label: log10 of frequency rank, y_label: P@1 (%)}
  - metrics/plots/surest-first.csv:
      {<<: *curve, title: Surest words first, x_label: Words kept (%), y_label: P@1 (%)}
  - metrics/plots/zipf.csv:
      {<<: *curve, title: Word frequencies, x_label: log10 of frequency rank, y_label: log10 of occurrences}
