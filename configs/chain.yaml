# A chain: each site sends to the one before it. Shards that no leaf of their parent site names are further documents.
shards: [../example/north.xml]
children:
  - shards: [../example/south.xml]
    children:
      - shards: [../example/east.xml]
        children:
          - shards: [../example/west.xml]
