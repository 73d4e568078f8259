# Questions about the shards that `statsreduce generate` writes. The keys are the options of `query`.
- name: sales_by_country
  base: //order
  by: country/@name
  sum: sales/@value

- name: web_orders
  base: //order[@channel="web"]
  by: country/@name
  count: true
  avg: sales/@value

- name: orders_by_month
  base: //order
  by: substring(date, 1, 7)
  sort: key
