# A binary tree whose inner sites have no shards, and only merge.
children:
  - children:
      - shards: [../example/north.xml]
      - shards: [../example/south.xml]
  - children:
      - shards: [../example/east.xml]
      - shards: [../example/west.xml]
