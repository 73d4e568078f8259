# Web orders from the U.K., on a shard that `statsreduce generate` writes. Try it with --calibrate.
window: 366d
deadline: 0.5s
error: 0.03
machine: machine-laptop.yaml

sources:
  orders: {records_per_second: 0.0095, passing: 0.5}

operators:
  - {name: scan, kind: scan, nanoseconds: 200}
  - {name: sketch, kind: sketch, after: scan, nanoseconds: 600}
  - {name: count, kind: answer, after: sketch, nanoseconds: 5, serial: 1}

stream:
  source: ../example/north.xml
  base: //order[@channel="web"]
  key: country/@name
  time: date
  point: U.K.
