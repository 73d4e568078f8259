# An illustrative 16-core server. Put in your own machine's figures: plans are only as good as these.
cores: 16
frequencies_ghz: [1.2, 1.6, 2.0, 2.4, 2.8, 3.2]
idle_watts: 40
static_watts: 1.5    # of one busy core
dynamic_watts: 7     # of one busy core at the top frequency; it falls with the cube of the frequency
memory_bound: {scan: 0.2, sketch: 0.1, answer: 0.3}   # the part of each kind's time that frequency does not change
