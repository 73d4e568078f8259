# The SCM-sketches paper's query: orders of the customers whose salary is above 1500.
window: 10m
slide: 1m
deadline: 20s
error: 0.01
machine: machine-server.yaml

sources:
  customers: {records_per_second: 50000, passing: 0.4}
  orders: {records_per_second: 400000}

# `nanoseconds` is for one item on one core at the top frequency; `plan --calibrate` measures it.
operators:
  - {name: scan customers, kind: scan, source: customers, nanoseconds: 120, serial: 0.03}
  - {name: scan orders, kind: scan, source: orders, nanoseconds: 150, serial: 0.03}
  - {name: sketch customers, kind: sketch, after: scan customers, nanoseconds: 450, per_doubling: 0.02}
  - {name: sketch orders, kind: sketch, after: scan orders, nanoseconds: 350, per_doubling: 0.02}
  - {name: join, kind: answer, after: [sketch customers, sketch orders], nanoseconds: 5, serial: 1}

# The keys are the options of `stream`. They go into the command that carries the plan out.
stream:
  source: customers.xml
  base: //customer[@salary > 1500]
  key: "@id"
  time: "@at"
  join-source: orders.xml
  join-base: //order
  join-key: "@customer"
