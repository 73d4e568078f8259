# Figure 4 of the StatsReduce paper: site i has the children i0 and i1, and i0 has three. europe.xml has leaves for
# north.xml and south.xml; west.xml, which no leaf names, follows as a further document.
shards: [../example/world.xml]            # i
children:
  - shards: [../example/europe.xml]       # i0
    children:
      - shards: [../example/north.xml]    # i00
      - shards: [../example/south.xml]    # i01
      - shards: [../example/west.xml]     # i02
  - shards: [../example/asia.xml]         # i1
