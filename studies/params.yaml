# docs/studies.md explains every parameter, and lists the departures from the thesis. The pair is that of ../params.yaml.
size: thesis  # or cpu; an entry of `sizes`

cluster:
  scheduler: null  # such as tcp://127.0.0.1:8786
  workers: null    # local processes; null for one per core (one on a GPU), 0 for none

# The thesis's settings. A study takes those of its group that it has a parameter for.
defaults:
  chapter3:
    data: {train_pairs: 3900}
    encoder: {model: google-bert/bert-base-multilingual-cased, pooling: cls}
    mace: {batch: 256}
    tune: {share_negatives: false}
  chapter4:
    data: {test_per_band: 50, band_size: 300, bands: 14}
    mt: {size: thesis}
  chapter5:
    data: {train_pairs: 3500}
    encoder: {model: google-bert/bert-base-multilingual-cased, pooling: cls}
    edits: [1, 2, 3]
    positives: [single, multiple]
    runs: 5
    mace: {batch: 256}
    tune: {share_negatives: false}
    pretrain: {steps: 1000}
    prompt: {constrained: false, new_tokens: 5}
    mt: {size: thesis, reverse: true}
  chapter6:
    data: {train_pairs: 3500}
    tune: {share_negatives: false}
    pretrain: {steps: 1000}
    prompt: {constrained: false, new_tokens: 5}

studies:
  methods:
    defaults: chapter3
    vectors: cbow
    methods: [regression, procrustes, self-learning, iternorm-muse, contrastive, numerals,
              vecmap-unsupervised, midway, adversarial, muse, muse-iternorm]
    few_seeds: {self-learning: 25}
    embert: {layers: 2, dimensions: 128}
  stemming: {defaults: chapter3, vectors: cbow, method: contrastive}
  frequency-correlation: {defaults: chapter3, vectors: cbow, method: contrastive}
  word-order: {defaults: chapter3, vectors: cbow, method: contrastive}
  zipf: {vectors: cbow}

  seeds:
    defaults: chapter4
    vectors: cbow
    methods: [regression, procrustes, self-learning, iternorm-muse, iternorm-vecmap]
    variants: [FA, FAO, DCA, DCAR, ECA, ECAR]
    seeds: [300, 600, 900, 1200, 1500, 1800, 2100, 2400, 2700, 3000, 3300, 3600, 3900, 4200]
    few_seeds: {self-learning: 25}
  seeds-mbert:
    defaults: chapter4
    vectors: cbow
    encoder: {model: google-bert/bert-base-multilingual-cased}
    methods: [regression, procrustes, self-learning, iternorm-muse, iternorm-vecmap]
    variants: [FA, FAO, DCA, DCAR, ECA, ECAR]
    seeds: [300]
    few_seeds: {self-learning: 25}
  seed-ablations:
    defaults: chapter4
    vectors: cbow
    methods: [regression, iternorm-muse, iternorm-vecmap]
    variants: [FA, FAO, FADCR, FAFR, DCA, DCAO, DCAR, DCAFR, DCAW]
    seeds: [300, 4200]
  frequency-or-centrality:
    defaults: chapter4
    vectors: cbow
    methods: [regression, iternorm-muse]
    variants: [FAFR, DCAR]
    seeds: [300, 600, 900, 1200, 1500, 1800, 2100, 2400, 2700, 3000, 3300, 3600, 3900, 4200]
  pagerank:
    defaults: chapter4
    vectors: cbow
    methods: [regression, procrustes, self-learning]
    variants: [FA, DCA, ECA, PCA, DCAR, ECAR, PCAR]
    seeds: [300]
  seed-retrieval: {defaults: chapter4, vectors: cbow, method: procrustes, variants: [FA, DCAR, ECAR], seeds: 300}
  seed-translation: {defaults: chapter4, vectors: cbow, method: procrustes, variants: [FA, DCAR, ECAR], seeds: 300}
  unsupervised-ridge: {defaults: chapter4, vectors: cbow, method: vecmap-unsupervised, ridges: [degree, eigenvector]}
  rank-correlation: {vectors: cbow, measures: [frequency, degree, eigenvector, pagerank], top: 4200}
  top-words: {vectors: cbow, measures: [frequency, degree, eigenvector, pagerank], top: 20, wordnets: null}
  algebra: {defaults: chapter4, vectors: cbow, method: procrustes, variants: [FA, ECAR], seeds: 300, random_sums: 500, expressions: []}
  hubness: {defaults: chapter4, vectors: cbow, method: regression, ridge: eigenvector, depths: [1, 5, 20]}
  lambda:
    defaults: chapter4
    vectors: cbow
    methods: [regression, iternorm-muse]
    variants: [DCAR, ECAR]
    seeds: [300, 4200]
    delta: 10
    steps: 4
  isomorphism: {defaults: chapter4, vectors: cbow, method: procrustes, variants: [FA, DCAR, ECAR], seeds: 300}

  # With `encoder: null`, a study of chapter 5 compares the static parts alone.
  static-mace: {defaults: chapter5, vectors: fasttext, encoder: null}
  mace: {defaults: chapter5, vectors: fasttext}
  mace-sweeps:
    defaults: chapter5
    vectors: fasttext
    betas: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    weights: [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
  mace-ablations: {defaults: chapter5, vectors: fasttext}
  mace-encoders:
    defaults: chapter5
    vectors: fasttext
    encoders:
      - {model: google-bert/bert-base-multilingual-cased, pooling: cls}
      - {model: google/mt5-small, pooling: mean}
    edits: [1]
  mace-retrieval: {defaults: chapter5, vectors: fasttext}
  mace-translation: {defaults: chapter5, vectors: fasttext, runs: 1}
  mace-closeness: {defaults: chapter5, vectors: fasttext, edits: [1], positives: [single], plotted: 100}
  mace-prompting: {defaults: chapter5, vectors: fasttext, generator: {model: meta-llama/Llama-3.2-1B}, edits: [1]}

  language-models:
    defaults: chapter6
    vectors: fasttext
    method: vecmap-supervised
    encoders: [{model: google-bert/bert-base-multilingual-cased}]
    generators:
      - {model: google/mt5-small}
      - {model: google/mt5-base}
      - {model: google/byt5-base}
      - {model: facebook/xglm-564M}
      - {model: facebook/mbart-large-50}
      - {model: ai-forever/mGPT}
      - {model: meta-llama/Llama-3.2-1B}
    settings: [unsupervised, supervised]
    shots: [5, 0, 1, 2, 3, 4, 6, 7, 8, 9, 10]

# The one study that reads a stored model.
errors: {vectors: ppmi, model: models/maps/vecmap, examples: 5}

# A size overrides the values above, for a group of `defaults` or for one study.
sizes:
  thesis: {}
  cpu:  # for 2 cores
    chapter3:
      encoder: {layers: 4, pooling: mean}
      tune: {top_layers: 1, negatives: 3, epochs: 2, rate: 1.0e-3}
      embert: {epochs: 2}
    chapter4:
      mt: {size: null}
    seeds: {seeds: [300, 600, 1200, 2400]}
    frequency-or-centrality: {seeds: [300, 600, 1200, 2400]}
    seeds-mbert: {data: {max_words: 4000}, encoder: {layers: 4}}
    lambda: {steps: 2}
    chapter5:
      data: {max_words: 5000}
      encoder: {layers: 4, pooling: mean}
      encoders:
        - {model: google-bert/bert-base-multilingual-cased, layers: 4}
        - {model: google/flan-t5-small, layers: 4}
      edits: [1]
      positives: [single]
      runs: 1
      tune: {top_layers: 1, negatives: 3, epochs: 2, rate: 1.0e-3}
      generator: {model: HuggingFaceTB/SmolLM2-135M-Instruct}
      pretrain: {steps: 20, batch: 2, length: 128}
      mt: {size: null}
    static-mace: {edits: [1, 3], positives: [single, multiple]}
    mace-sweeps: {betas: [0.1, 0.5, 1.0]}
    mace-prompting: {data: {test_words: 60}}
    chapter6:
      data: {max_words: 2000, test_words: 60}
      encoders: [{model: google-bert/bert-base-multilingual-cased, layers: 4}]
      generators: [{model: HuggingFaceTB/SmolLM2-135M-Instruct}]
      tune: {top_layers: 1, negatives: 3, epochs: 2, rate: 1.0e-3}
      pretrain: {steps: 20, batch: 2, length: 128}
      shots: [5, 0, 10]
