# An illustrative 4-core laptop. The keys are explained in machine-server.yaml.
cores: 4
frequencies_ghz: [0.8, 1.4, 2.0, 2.6]
idle_watts: 4
static_watts: 0.5
dynamic_watts: 5
memory_bound: {scan: 0.2, sketch: 0.1, answer: 0.3}
