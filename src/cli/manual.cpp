// The man page and the bash completion, made from the commands' own declarations so that they cannot fall behind.
#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "cli/command.hpp"

namespace statsreduce {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '\\') {
      escaped += "\\e";
    } else if (c == '\'') {
      escaped += "\\(aq";
    } else {
      escaped.append(c == '-' ? "\\" : "").push_back(c);
    }
  }
  return escaped;
}

std::string roff_option(const Option& option) {
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff(option.names),
                     option.names.starts_with('-') ? roff(option.value) : "", roff(option.help));
}

}  // namespace

std::string man_page(const Commands& commands) {
  std::string page = R"(.TH STATSREDUCE 1 "" "statsreduce )" STATSREDUCE_VERSION R"(" "User Commands"
.SH NAME
statsreduce \- sketch huge XML collections in one pass, and query them with error bounds
.SH SYNOPSIS
[\fBmpirun \-n\fR \fIN\fR] \fBstatsreduce\fR \fICOMMAND\fR [\fISOURCE\fR...] [\fIOPTION\fR...]
.SH DESCRIPTION
A SOURCE is XML (a file, a folder, an archive or \-, plain or compressed) or a stored sketch.
Given XML, a command sketches it first, on all the ranks and threads that it has.
Results go to standard output, and messages to standard error.
.SH COMMANDS
)";
  std::string shared;
  std::set<std::string> listed;
  for (const auto& command : commands) {
    const Command::About about = command->about();
    page += fmt::format(".SS {}\n{}.\n", about.name, roff(about.summary));
    Options options;
    command->declare(options);
    for (const Option& option : options.all) {
      if (option.group == "Options") {
        page += roff_option(option);
      } else if (listed.insert(option.names).second) {
        shared += roff_option(option);
      }
    }
    page += ".PP\n.EX\n";
    for (const std::string& example : about.examples) page += roff(example) + '\n';
    page += ".EE\n";
  }
  return page + ".SH SHARED OPTIONS\n" + shared + R"(.SH EXIT STATUS
0 done; 1 validate found a violation; 2 wrong usage, query or configuration;
3 unreadable or ill\-formed input, or a failed write; 4 the sketch cannot answer that query.
.SH ENVIRONMENT
NO_COLOR turns colour off. COLUMNS sets the width of tables.
)";
}

std::string bash_completion(const Commands& commands) {
  std::string names;
  std::string cases;
  for (const auto& command : commands) {
    Options options;
    command->declare(options);
    std::string words = "--help";
    for (const Option& option : options.all) {
      for (const std::string_view name : split(option.names, ','))
        words += name.starts_with('-') ? " " + std::string(name) : "";
    }
    names += command->about().name + ' ';
    cases += fmt::format("      {}) words='{}' ;;\n", command->about().name, words);
  }
  return fmt::format(R"script(# shellcheck shell=bash
_statsreduce() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=''
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ ${{COMP_WORDS[COMP_CWORD - 1]}} == --format ]]; then
    words='table json csv'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _statsreduce statsreduce
)script",
                     names, cases);
}

}  // namespace statsreduce
