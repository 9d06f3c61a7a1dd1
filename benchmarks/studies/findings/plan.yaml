# The runs behind docs/findings.md. A run is the study of its name, or `study`, at this size of
# studies/params.yaml, with these overrides.
size: cpu

sets:
  en-mni: {epochs: {cbow: 30, fasttext: 10}}
  en-it: {epochs: {cbow: 20}}
  en-it-third: {directory: en-it, line_step: 3, epochs: {cbow: 30}}  # as many tokens as en-mni
  en-hi: {epochs: {cbow: 20}}
  en-fi: {epochs: {cbow: 20, fasttext: 8}}
  en-ja: {epochs: {cbow: 5}}
  en-tr-mono: {epochs: {cbow: 5}}

runs:
  # Chapter 3
  zipf: {sets: [en-mni]}
  close-and-distant:
    {study: seeds, sets: [en-mni, en-it-third], methods: [procrustes], variants: [FA], seeds: [300], few_seeds: {}}
  methods:
    sets: [en-mni]
    methods: [regression, procrustes, vecmap-unsupervised, muse-iternorm]
    few_seeds: {}
  stemming: {sets: [en-mni], method: procrustes}
  word-order: {sets: [en-mni], method: procrustes}
  frequency-correlation: {sets: [en-mni, en-it], method: procrustes}

  # Chapter 4
  rank-correlation: {sets: &all [en-mni, en-it, en-fi, en-hi, en-ja, en-tr-mono]}
  top-words:
    sets: [en-it, en-fi, en-ja]
    by_set:
      en-it: {wordnets: [eng/wn-data-eng.tab, iwn/wn-data-ita.tab]}
      en-fi: {wordnets: [eng/wn-data-eng.tab, fin/wn-data-fin.tab]}
      en-ja: {wordnets: [eng/wn-data-eng.tab, jpn/wn-data-jpn.tab]}
  seeds-direct: {study: seeds, sets: *all, methods: [regression, procrustes], few_seeds: {}}
  seeds-iterative: {study: seeds, sets: [en-mni, en-it, en-fi, en-hi], methods: [self-learning, iternorm-muse], variants: [FA, ECAR], seeds: [300]}
  seeds-mbert: {sets: [en-it, en-hi], methods: [procrustes], variants: [FA, ECAR], few_seeds: {}}
  seed-ablations: {sets: *all, methods: [regression], seeds: [300]}
  pagerank: {sets: *all, methods: [procrustes], variants: [FA, DCA, ECA, PCA]}
  seed-retrieval: {sets: &parallel [en-mni, en-it, en-fi, en-hi, en-ja]}
  seed-translation:
    sets: [en-it]
    variants: [FA, ECAR]
    data: &short {max_sentence_words: 10}
    mt:
      backend: fairseq
      size: &translation
        {sentences: 8000, longest: 16, words: 1500, pieces: 300, layers: 1, heads: 6, feed_forward: 256, epochs: 4, batch_tokens: 500}
  algebra: {sets: *all}
  hubness: {sets: *all}
  lambda: {sets: *all, methods: [regression, procrustes], seeds: [300], delta: 20, steps: 1}
  isomorphism: {sets: *all}
  unsupervised-ridge: {sets: [en-mni, en-it], ridges: [degree]}

  # Chapter 5
  static-mace: {sets: &rich [en-mni, en-fi]}
  mace-ablations: {sets: *rich}
  mace-encoders: {sets: [en-fi]}
  mace-retrieval: {sets: *rich}
  mace-closeness: {sets: *rich}
  mace-prompting: {sets: [en-fi]}
  mace-translation: {sets: [en-fi], data: *short, control: false, mt: {backend: fairseq, size: *translation}}

  # Chapter 6
  language-models:
    sets: [en-it, en-fi]
    vectors: cbow
    by_set:
      en-fi: {encoders: [], settings: [], shots: [5]}
