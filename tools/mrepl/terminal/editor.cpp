#include "tools/mrepl/terminal/editor.h"

#include <histedit.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>
#include <utility>

#include "base/unicode.h"
#include "runtime/progress.h"
#include "tools/mrepl/columns.h"
#include "tools/mrepl/terminal/cells.h"
#include "tools/mrepl/terminal/history_file.h"
#include "tools/mrepl/terminal/keyboard.h"
#include "tools/mrepl/terminal/signals.h"

namespace rosetta::repl {
namespace {

constexpr std::string_view kPrompt = "m> ";
constexpr std::string_view kContinuation = " … ";
constexpr std::string_view kMarkPastes = "\x1b[?2004h";
constexpr std::string_view kStopMarkingPastes = "\x1b[?2004l";
constexpr std::string_view kEraseBelow = "\x1b[J";
constexpr wchar_t kBackspace = '\b';

// Beyond libedit's Emacs keys: search, and Delete, Home, End and Ctrl-arrows as terminals variously send
// them.
constexpr std::pair<const wchar_t*, const wchar_t*> kBindings[] = {
    {L"^R", L"em-inc-search-prev"}, {L"^W", L"ed-delete-prev-word"}, {L"\\e[3~", L"ed-delete-next-char"},
    {L"\\e[1~", L"ed-move-to-beg"}, {L"\\e[4~", L"ed-move-to-end"},  {L"\\e[1;5D", L"ed-prev-word"},
    {L"\\e[1;5C", L"em-next-word"},
};

void control(std::string_view sequence) {
  const char* terminal = std::getenv("TERM");
  if (terminal == nullptr || std::string_view(terminal) == "dumb") return;
  std::cout << sequence << std::flush;
}

class Editor : public LineSource {
 public:
  explicit Editor(Completer complete) : complete_(std::move(complete)) {
    // M is UTF-8 in any locale, and libedit would drop glyphs in one that is not.
    std::setlocale(LC_CTYPE, "C.UTF-8");
    screen_ = fopencookie(this, "w", {.write = draw});
    std::setvbuf(screen_, nullptr, _IONBF, 0);  // so that no character comes to draw() in pieces
    line_ = el_init_fd("mrepl", stdin, screen_, stderr, STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO);
    el_wset(line_, EL_CLIENTDATA, this);
    el_wset(line_, EL_EDITOR, L"emacs");
    el_wset(line_, EL_PROMPT, +[](EditLine* line) { return of(line).prompt_.data(); });
    el_wset(line_, EL_GETCFN, +[](EditLine* line, wchar_t* cell) { return of(line).next_cell(*cell); });
    el_wset(
        line_, EL_ADDFN, L"complete", L"Complete a glyph, a name or a path",
        +[](EditLine* line, wint_t) { return of(line).complete(); });
    for (const auto& [keys, command] : kBindings) el_wset(line_, EL_BIND, keys, command, nullptr);

    history_w(history_, &event_, H_SETSIZE, kHistoryLines);
    history_w(history_, &event_, H_SETUNIQUE, 1);
    for (const std::string& text : read_history()) enter(text);
    el_wset(line_, EL_HIST, history_w, history_);
    el_source(line_, nullptr);
    el_wset(line_, EL_BIND, L"^I", L"complete", nullptr);  // last, since `bind -v` there resets every key
  }
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  ~Editor() override {
    el_end(line_);
    history_wend(history_);
    std::fclose(screen_);
  }

  Line read(bool continues) override {
    if (take_signal(SIGINT)) keyboard_.discard();
    if (take_signal(SIGWINCH)) el_resize(line_);
    prompt_ = cells_.from_text(continues ? kContinuation : kPrompt);
    kind_ = keyboard_.is_mid_paste() ? Line::Kind::Copied : Line::Kind::Typed;
    take_terminal();
    int count = 0;
    const wchar_t* cells = el_wgets(line_, &count);
    control(kStopMarkingPastes);
    if (cells == nullptr) {
      std::cout << (kind_ == Line::Kind::Abandoned ? "^C\n" : "\n");
      control(kEraseBelow);
      return {.kind = kind_ == Line::Kind::Abandoned ? kind_ : Line::Kind::End};
    }
    std::string text = cells_.to_text(cells);
    if (text.ends_with('\n')) text.pop_back();
    return {kind_, text};
  }

  void remember(const std::string& entry) override {
    if (entry.find_first_not_of(' ') != std::string::npos && enter(entry)) append_to_history(entry);
  }

 private:
  static Editor& of(EditLine* line) {
    void* editor = nullptr;
    el_wget(line, EL_CLIENTDATA, &editor);
    return *static_cast<Editor*>(editor);
  }

  static ssize_t draw(void* editor, const char* bytes, std::size_t count) {
    const std::u32string cells = unicode::decode({bytes, count});
    std::cout << static_cast<Editor*>(editor)->cells_.to_text(std::wstring(cells.begin(), cells.end()));
    return static_cast<ssize_t>(count);
  }

  // False if it only repeats the entry before.
  bool enter(const std::string& text) {
    return history_w(history_, &event_, H_ENTER, cells_.from_text(text).c_str()) > 0;
  }

  void take_terminal() {
    el_wset(line_, EL_PREP_TERM, 1);
    control(kMarkPastes);
  }

  [[nodiscard]] std::wstring_view before_cursor() const {
    const LineInfoW* line = el_wline(line_);
    return {line->buffer, line->cursor};
  }

  // Gives 1 for a cell, 0 at the end of input, and −1 to abandon the line.
  int next_cell(wchar_t& cell) {
    while (queued_.empty()) {
      std::cout.flush();
      const Key key = keyboard_.read();
      if (key.kind == Key::Kind::End) return 0;
      if (key.kind == Key::Kind::Character) {
        queue(key);
      } else if (!answer_signals()) {
        return -1;
      }
    }
    cell = queued_.front();
    queued_.erase(0, 1);
    return 1;
  }

  void queue(const Key& key) {
    const bool ends_line = key.character == '\r' || key.character == '\n';
    if (key.pasted && !ends_line && unicode::is_control(key.character)) {
      queued_.assign(key.character == '\t' ? unicode::kTabWidth : 0, ' ');  // pasted text presses no keys
      return;
    }
    std::string text = unicode::encode(key.character);
    if (is_accent(key.character) && !before_cursor().empty()) {
      text.insert(0, cells_.to_text(before_cursor().substr(before_cursor().size() - 1)));
      queued_ = kBackspace;
    }
    while (is_accent(keyboard_.peek())) text += unicode::encode(keyboard_.read().character);
    queued_ += cells_.from_text(text);
  }

  // False after Ctrl-C.
  bool answer_signals() {
    if (take_signal(SIGINT)) {
      keyboard_.discard();
      kind_ = Line::Kind::Abandoned;
      return false;
    }
    const bool resized = take_signal(SIGWINCH);
    const bool resumed = take_signal(SIGCONT);
    if (!resized && !resumed) return true;
    el_resize(line_);
    if (resumed) {
      el_wset(line_, EL_PREP_TERM, 0);  // the shell has had the terminal, unknown to libedit
      take_terminal();
    }
    std::cout << '\r';
    control(kEraseBelow);
    el_wset(line_, EL_REFRESH);
    return true;
  }

  unsigned char complete() {
    const std::string typed = cells_.to_text(before_cursor());
    const Completion completion = complete_(typed);
    if (completion.text != typed) {
      el_deletestr(line_, static_cast<int>(before_cursor().size()));
      el_winsertstr(line_, cells_.from_text(completion.text).c_str());
      return CC_REFRESH;
    }
    if (completion.choices.empty()) return CC_REFRESH_BEEP;
    std::cout << '\n' << in_columns(completion.choices, terminal_width(STDOUT_FILENO, 80));
    el_wset(line_, EL_REFRESH);
    return CC_NORM;
  }

  Completer complete_;
  Keyboard keyboard_;
  Cells cells_;
  std::wstring prompt_;
  std::wstring queued_;
  Line::Kind kind_ = Line::Kind::Typed;
  std::FILE* screen_ = nullptr;
  EditLine* line_ = nullptr;
  HistoryW* history_ = history_winit();
  HistEventW event_{};
};

}  // namespace

std::unique_ptr<LineSource> open_editor(Completer complete) {
  return std::make_unique<Editor>(std::move(complete));
}

}  // namespace rosetta::repl
