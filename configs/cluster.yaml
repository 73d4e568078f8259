# Seven sites, for the shards that `statsreduce generate` writes. Paths are relative to this file.
shards: [../example/world.xml]
children:
  - shards: [../example/europe.xml]
    children:
      - shards: [../example/north.xml]
      - shards: [../example/south.xml]
  - shards: [../example/asia.xml]
    children:
      - shards: [../example/east.xml]
      - shards: [../example/west.xml]
