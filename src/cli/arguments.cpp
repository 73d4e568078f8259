#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <array>

#include "base/fail.hpp"
#include "cli/command.hpp"

namespace statsreduce {
namespace {

/// Shows an option's placeholder, and none of the parser's own notation.
class PlainHelp final : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_positional() ? "" : " " + option->get_type_name();
  }
};

/// CLI11 takes `[a,b]` for a list, so we put a byte after such a word that no argument can have.
constexpr char kAfterBracket = '\0';

/// Last first, as CLI11 wants them.
std::vector<std::string> guarded_words(std::span<char*> arguments) {
  std::vector<std::string> words(arguments.rbegin(), arguments.rend() - 1);
  for (std::string& word : words) {
    if (word.ends_with(']')) word += kAfterBracket;
  }
  return words;
}

void add_option(CLI::App& app, const Option& declared) {
  const auto set = [declared](CLI::results_t words) {
    for (std::string& word : words) std::erase(word, kAfterBracket);
    declared.set(words);
    return true;
  };
  CLI::Option* option = nullptr;
  if (declared.words == 0) {
    option = app.add_flag_callback(
                    declared.names, [set] { set({}); }, declared.help)
                 ->disable_flag_override();
  } else {
    option = app.add_option(declared.names, CLI::callback_t(set), declared.help)->type_name(declared.value);
    if (declared.words == Option::kAnyNumber) {
      option->expected(1, -1)->allow_extra_args()->take_all();
    } else {
      option->type_size(declared.words)->take_all();
    }
  }
  if (!option->get_positional()) option->trigger_on_parse();
  option->group(declared.group);
}

/// Options that other tools have, and how this one spells them.
void refuse_habits(const CLI::App& command, std::span<char*> arguments) {
  struct Habit {
    std::string_view written;
    const char* option;
    std::string_view after;
  };
  constexpr std::array habits{Habit{"--mean", "--avg", " XPATH"},
                              Habit{"--average", "--avg", " XPATH"},
                              Habit{"--top", "--limit", " N; the largest come first"},
                              Habit{"--head", "--limit", " N"},
                              Habit{"--group-by", "--by", " XPATH"},
                              Habit{"--groupby", "--by", " XPATH"},
                              Habit{"--group", "--by", " XPATH"},
                              Habit{"--filter", "--where", " XPATH"},
                              Habit{"--order-by", "--sort", " COLUMN"},
                              Habit{"--asc", "--ascending", ""},
                              Habit{"--desc", "--sort", " COLUMN; the largest come first"},
                              Habit{"--descending", "--sort", " COLUMN; the largest come first"},
                              Habit{"--std", "--stddev", " XPATH"},
                              Habit{"--stdev", "--stddev", " XPATH"},
                              Habit{"--sd", "--stddev", " XPATH"},
                              Habit{"--unique", "--distinct", " XPATH"},
                              Habit{"--count-distinct", "--distinct", " XPATH"},
                              Habit{"--percentile", "--quantile", " 0.9 XPATH"},
                              Habit{"--columns", "--select", " XPATH for each"},
                              Habit{"--column", "--select", " XPATH"},
                              Habit{"--fields", "--select", " XPATH for each"},
                              Habit{"--record", "--base", " NAME"}};
  for (const std::string_view word : arguments) {
    if (word == "--") return;
    const std::string name(word.substr(0, word.find('=')));
    const auto* habit = std::ranges::find(habits, name, &Habit::written);
    if (habit == habits.end() || command.get_option_no_throw(name) != nullptr) continue;
    if (command.get_option_no_throw(habit->option) != nullptr)
      fail(Fault::usage, "{} has no {}; write {}{}", command.get_name(), name, habit->option, habit->after);
  }
}

std::string examples_of(const std::vector<std::string>& examples) {
  std::string text = "Examples:";
  for (const std::string& example : examples) text += "\n  " + example;
  return text;
}

}  // namespace

Command* parse_arguments(const Commands& commands, std::span<char*> arguments, std::string& printed) {
  CLI::App app("Reads huge XML collections once, into a small sketch that answers questions with error bounds.\n",
               "statsreduce");
  app.formatter(std::make_shared<PlainHelp>());
  app.set_version_flag("--version", "statsreduce " STATSREDUCE_VERSION, "Print the version");
  app.add_flag_callback(
      "--man-page", [&] { printed = man_page(commands); }, "Print the manual page, in roff");
  app.add_flag_callback(
      "--bash-completion", [&] { printed = bash_completion(commands); }, "Print the completion script for bash");
  app.require_subcommand(0, 1);
  std::vector<std::string> first_examples;
  Command* chosen = nullptr;
  for (const auto& command : commands) {
    const Command::About about = command->about();
    if (first_examples.size() < 3) first_examples.push_back(about.examples.front());
    CLI::App& sub =
        *app.add_subcommand(about.name, about.summary)->footer(examples_of(about.examples))->group("Commands");
    if (arguments.size() < 2 || about.name != arguments[1]) continue;
    chosen = command.get();
    Options options;
    command->declare(options);
    for (const Option& option : options.all) add_option(sub, option);
  }
  app.footer(examples_of(first_examples) + "\n\n`statsreduce COMMAND --help` lists a command's options.");
  if (chosen == nullptr && arguments.size() > 1 && arguments[1][0] != '-') {
    fail(Fault::usage, "there is no command {}; `statsreduce --help` lists them", std::string_view(arguments[1]));
  }
  if (chosen != nullptr) refuse_habits(*app.get_subcommand(arguments[1]), arguments.subspan(2));
  try {
    app.parse(guarded_words(arguments));
  } catch (const CLI::CallForVersion& version) {
    printed = std::string(version.what()) + '\n';
    return nullptr;
  } catch (const CLI::Success&) {
    printed = app.help();
    return nullptr;
  } catch (const CLI::ParseError& error) {
    fail(Fault::usage, "{}; see `statsreduce {}--help`", error.what(),
         chosen != nullptr ? chosen->about().name + ' ' : "");
  }
  if (chosen == nullptr && printed.empty()) fail(Fault::usage, "name a command.\n\n{}", app.help());
  return chosen;
}

}  // namespace statsreduce
