# docs/pipeline.md explains every parameter.
pair: en-tr
lambda_delta: 0
random_seed: 0
device: cpu

# The data splits have their own seeds, so the `random_seed` above affects training only.
hold_out: {test: 1000, dev: 500, random_seed: 0}
split: {test: 0.5, dev: 0.12, min_count: 5, random_seed: 0}

vectors:
  ppmi: {model: ppmi, dimensions: 300}
  cbow: {model: cbow, dimensions: 100, epochs: 20}            # thesis: 300
  fasttext: {model: fasttext, dimensions: 100, epochs: 10}    # thesis: 300

maps:
  regression: {vectors: ppmi, method: regression}
  procrustes: {vectors: ppmi, method: procrustes}
  vecmap: {vectors: ppmi, method: vecmap-supervised}
  vecmap-cbow: {vectors: cbow, method: vecmap-supervised}
  vecmap-fasttext: {vectors: fasttext, method: vecmap-supervised}
  semi: {vectors: ppmi, method: vecmap-semi-supervised, check_convergence: false}  # the check doubles its time
  mace: {vectors: ppmi, method: mace}
  encoder-procrustes: {vectors: encoder, method: procrustes}
  # The thesis takes 300 seeds, which would be nearly all of the default pair's.
  FA: {vectors: ppmi, method: procrustes, seeds: 150}
  DCA: {vectors: ppmi, method: procrustes, seeds: 150, select: degree}
  ECA: {vectors: ppmi, method: procrustes, seeds: 150, select: eigenvector}

regularised_maps:
  DCAR: {vectors: ppmi, method: procrustes, seeds: 150, select: degree, ridge: degree}
  ECAR: {vectors: ppmi, method: procrustes, seeds: 150, select: eigenvector, ridge: eigenvector}
  # All training pairs. λ matters most when there are about as many pairs as dimensions.
  ridge: {vectors: ppmi, method: procrustes, ridge: degree}

encoders:
  main:
    model: google-bert/bert-base-multilingual-cased  # a hub ID, a directory, or `embert` for no download
    layers: 4           # thesis: null, for all 12
    pooling: mean       # thesis: cls
    trust_remote_code: false

# The thesis's size. It states no number of epochs.
embert: {layers: 2, dimensions: 128, max_length: 512, epochs: 3}

encoder_vectors:
  # With 0 contexts, each word is encoded alone, as in tuning. The thesis's chapter 4 averages over sentences.
  encoder: {encoder: main, contexts: 0}

tuned_maps:
  tuned:
    encoder: main
    static: mace
    top_layers: 2       # thesis: null, for all
    negatives: 1        # thesis: 50
    share_negatives: true  # thesis: false
    epochs: 2           # thesis: 5
    batch: 64
    rate: 1.0e-3        # thesis: 2.0e-5
    positives: single   # thesis: single, and multiple
    beta2: 0.3          # thesis: from 0.1 to 1

fused_maps:
  # With no weight, it is chosen on the development words. Thesis: near 0.3.
  fused: {static: mace, tuned: tuned, weight: null}

# docs/language-models.md explains this group.
llm:
  models: []            # hub IDs or directories. Thesis: google/mt5-base, meta-llama/Llama-3.2-1B and others
  settings: [unsupervised, supervised, zero_shot, few_shot, rescored]
  base: vecmap          # the map that gives the words, the seeds, the negatives and the candidates to rescore
  test_words: null      # the maximum number to score in each direction
  trust_remote_code: false
  mixed_precision: false
  pretrain: {steps: 0, lora: 16, batch: 8, length: 256}
  unsupervised: {}
  supervised:
    top_layers: 2       # thesis: null, for all
    negatives: 5        # thesis: 50
    epochs: 5
    rate: 2.0e-4        # thesis: 2.0e-5, and 6.0e-5 for T5
  # With no template, it is chosen on the development words. Thesis: constrained false, new_tokens 5.
  zero_shot: {template: null, constrained: true, new_tokens: null}
  few_shot: {shots: 5, template: null, constrained: true, new_tokens: null}
  rescored: {shots: 5, template: null, depth: 10, weight: null}

mt:
  maps: [ridge]
  backend: transformers
  reverse: false
  frozen: false
  beam: 2
  size: small
  sizes:
    small:
      sentences: 20000
      longest: 24
      words: 2000
      pieces: 500
      dimensions: 128
      layers: 1
      heads: 4
      feed_forward: 256
      dropout: 0.0
      epochs: 2
      batch_tokens: 600
      learning_rate: 0.005
    # The thesis states the number of sentences. The rest is a usual transformer for that many.
    thesis:
      sentences: 100000
      longest: 200
      words: 30000
      pieces: 4000
      dimensions: null
      layers: 6
      heads: 4
      feed_forward: 1024
      dropout: 0.3
      epochs: 50
      batch_tokens: 4096
      learning_rate: 0.0005

# For example, poknapham: {pair: en-mni, side: target, sites: [poknapham], max_pages: 5000}
crawls: {}

pairs:
  en-tr:
    source: {language: en}
    target: {language: tr}
    catalogs:
      - requirement: gramps==6.0.8
        sha256: 56f03bcb643320eb9f9892d4c3f8bbe7c4c4d2e4c71e56f598584af24561ec1c
      - requirement: weblate==2026.10.1
        sha256: 27a779ceb05fec3665081df0d3f46f4b6ac0e3f499160a1c3cb145e8e35853d2
      - requirement: wagtail==8.1.1
        sha256: 2b6bc059592cfde14da32a1be5112e7c796510e193d4b7cd252db04a142a2055
      - requirement: django==6.1.4
        sha256: 941282c664a01ab88c5d895c53ddcd30bb171df880a8f21cae526823ee6ce57b
      - requirement: plone.app.locales==7.0.4
        sha256: de96a5d0dc1fe5ab540fa6f993805c09da80a9518aa7a309e8cd1f433e3ae6aa
      - requirement: indico==3.3.14
        sha256: d98e030e0f21d22b9d9423d7cb3f9fca472ac5c2c4f3d8c5d7026ed3ed6c9811
      - requirement: pretix==2026.10.2
        sha256: 67f232ce3f6b6b106c426e2f9debb5893decbf0820b855b3e2c158a422c63d5c
      - requirement: horizon==27.0.0
        sha256: 8a981dae4fb6626e71553aa185f6e429b0b1efb86b04b0a72c3b18ee04f1f990
      - requirement: mayan-edms==4.12.2
        sha256: 5eb0deccb29199a7add33a757161f3f461aa3b00451de13027049258dd412f67
      - requirement: nicotine-plus==3.3.11
        sha256: 57a5fdf5f4d3ca993bfd3e086348c95536557cfa68569c0fc03b21f5c8d4307a
      - requirement: deluge==2.2.0
        sha256: 5ac4ce734d92a1a0c36a3b89db447967175a986c06e84ec9cc61ca73e88bf0b5
      - requirement: calibreweb==0.6.28
        sha256: 7c56e9d5315ceda5f46fb106c29a5e946a596946a94cfdc15999ad294279e777
      - requirement: trac==1.6
        sha256: 5ff2f3394ebee7cc5b8ee465871cfdecb78ee492a74215b47b6d9ddbcc93b5f7
      - requirement: jupyterlab-language-pack-tr-tr==4.5.post3
        sha256: 28542891791e8f369c75a8adf944b1bdb24e5aee5c9a80f085e659d5998a9b84

  en-mni:
    source: {language: en}
    target: {language: mni}
    texts:
      - parallel: true
        source:
          url: https://raw.githubusercontent.com/openlanguagedata/seed/45849676b869d0d724e43d33aa01ec8899ff62f7/seed/eng_Latn
          sha256: 55d30a333f99dbb44a9f5c3c3828d6e33ddf9d15040d5d8c985526c8be4577b1
        target:
          url: https://raw.githubusercontent.com/openlanguagedata/seed/45849676b869d0d724e43d33aa01ec8899ff62f7/seed/mni_Beng
          sha256: 092c37a51cb0055b023729853ed7ba2cc9633c2acc41addae052965fd5e0ad06
      - parallel: true
        source:
          url: https://raw.githubusercontent.com/AI4Bharat/CTQScorer/306b01981744bb3892aaa9fe516104765480282e/dataset/train/eng_Latn.dev
          sha256: 51a25f527fd81f428b6933d85a2f5e5544af92aa82042c7fbf0c4120327fba0a
        target:
          url: https://raw.githubusercontent.com/AI4Bharat/CTQScorer/306b01981744bb3892aaa9fe516104765480282e/dataset/train/mni_Beng.dev
          sha256: 43645126aff12e2aa52767543282abbf2a002da6188629c8e9c16f3fcf6fcd50
      # - both: {url: "https://data.statmt.org/pmindia/v1/parallel/pmindia.v1.mni-en.tsv"}
    dictionary:
      url: https://raw.githubusercontent.com/google-research/url-nlp/ec1cfc8ca7c1e26a59f122f4a2a5bb94910bfa15/gatitos/en_mni-Mtei.tsv
      sha256: 50863be028dfae33262c67b93e7ee9548ae07c9351d13fab928c037e2e089e83
    sentences:
      - url: https://raw.githubusercontent.com/AI4Bharat/CTQScorer/306b01981744bb3892aaa9fe516104765480282e/dataset/test/eng_Latn.devtest
        sha256: 612e9fbe87997617c0fa8fa8929654a4f49b728d96738112c2b86ef6a1d78d88
      - url: https://raw.githubusercontent.com/AI4Bharat/CTQScorer/306b01981744bb3892aaa9fe516104765480282e/dataset/test/mni_Beng.devtest
        sha256: b86f0791c0b9ac5375cd5fba18f77e8bfc6d1f304dc10802c2aaa4da71075c1b

  en-it:
    source: {language: en}
    target: {language: it}
    texts:
      - both: {url: "https://www.statmt.org/europarl/v7/it-en.tgz"}
    dictionary: {url: "https://dl.fbaipublicfiles.com/arrival/dictionaries/en-it.txt"}

  en-fi:
    source: {language: en}
    target: {language: fi}
    texts:
      - both: {url: "https://www.statmt.org/europarl/v7/fi-en.tgz"}
    dictionary: {url: "https://dl.fbaipublicfiles.com/arrival/dictionaries/en-fi.txt"}

  en-hi:
    source: {language: en}
    target: {language: hi}
    texts:
      - both: {url: "https://www.cfilt.iitb.ac.in/iitb_parallel/iitb_corpus_download/parallel.tgz"}
    dictionary: {url: "https://dl.fbaipublicfiles.com/arrival/dictionaries/en-hi.txt"}

  en-ja:
    source: {language: en}
    target: {language: ja}
    texts:
      - both: {url: "https://nlp.stanford.edu/projects/jesc/data/split.tar.gz", member: split/train}
    dictionary: {url: "https://dl.fbaipublicfiles.com/arrival/dictionaries/en-ja.txt"}

  en-ta:
    source: {language: en}
    target: {language: ta}
    texts:
      - both: {url: "https://data.statmt.org/pmindia/v1/parallel/pmindia.v1.ta-en.tsv"}
    dictionary: {url: "https://dl.fbaipublicfiles.com/arrival/dictionaries/en-ta.txt"}

  en-tr-macocu:
    source: {language: en}
    target: {language: tr}
    texts:
      - both: {url: "https://www.clarin.si/repository/xmlui/bitstream/handle/11356/1816/MaCoCu-tr-en.tmx.gz"}
    dictionary: {url: "https://dl.fbaipublicfiles.com/arrival/dictionaries/en-tr.txt"}
