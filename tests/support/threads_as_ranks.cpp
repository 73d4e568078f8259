#include "support/threads_as_ranks.hpp"

#include <barrier>
#include <condition_variable>
#include <mutex>

#include "base/parallel.hpp"

namespace statsreduce::test {
namespace {

struct Network {
  explicit Network(std::size_t ranks) : arrivals(ranks), gathered(ranks), barrier(static_cast<std::ptrdiff_t>(ranks)) {}

  std::mutex mutex;
  std::vector<std::condition_variable> arrivals;
  std::multimap<std::array<std::size_t, 3>, std::string> messages;  // by sender, receiver and tag
  std::set<std::pair<std::size_t, std::size_t>> edges;
  std::vector<std::string> gathered;
  std::barrier<> barrier;
};

class ThreadTransport final : public Transport {
 public:
  ThreadTransport(Network& network, std::size_t rank, std::string host)
      : network_(network), rank_(rank), host_(std::move(host)) {}

  [[nodiscard]] std::size_t rank() const override { return rank_; }
  [[nodiscard]] std::size_t size() const override { return network_.gathered.size(); }
  [[nodiscard]] std::string host() const override { return host_; }

  void send(std::size_t to, std::size_t tag, std::string message) override {
    const std::lock_guard lock(network_.mutex);
    network_.messages.emplace(std::array{rank_, to, tag}, std::move(message));
    network_.edges.emplace(rank_, to);
    network_.arrivals[to].notify_one();
  }

  std::string receive(std::size_t from, std::size_t tag) override {
    std::unique_lock lock(network_.mutex);
    network_.arrivals[rank_].wait(lock, [&] { return network_.messages.contains({from, rank_, tag}); });
    return std::move(network_.messages.extract(network_.messages.lower_bound({from, rank_, tag})).mapped());
  }

  std::vector<std::string> all_gather(const std::string& message) override {
    network_.gathered[rank_] = message;
    network_.barrier.arrive_and_wait();
    std::vector<std::string> all = network_.gathered;
    network_.barrier.arrive_and_wait();
    return all;
  }

 private:
  Network& network_;
  std::size_t rank_;
  std::string host_;
};

}  // namespace

void on_ranks(std::size_t ranks, const std::function<void(Transport&)>& work) {
  Network network(ranks);
  in_parallel(ranks, [&](std::size_t rank) {
    ThreadTransport transport(network, rank, "host");
    work(transport);
  });
}

ClusterRun run_on_ranks(const SketchJob& job, std::size_t ranks, unsigned threads,
                        const std::function<std::string(std::size_t)>& host_of) {
  Network network(ranks);
  ClusterRun run;
  in_parallel(ranks, [&](std::size_t rank) {
    ThreadTransport transport(network, rank, host_of ? host_of(rank) : "host");
    JobResult<SketchData> done = run_job(job, job.pass(), call_roll(job.topology, threads, transport), transport);
    if (!done.result) return;
    run.sketch = std::move(*done.result);
    run.costs = done.costs;
  });
  run.edges = std::move(network.edges);
  return run;
}

}  // namespace statsreduce::test
