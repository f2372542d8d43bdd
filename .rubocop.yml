AllCops:
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - target/**/*
