#include "tools/lsp/server.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "tools/lsp/problems.h"
#include "tools/lsp/rename.h"
#include "tools/lsp/requests.h"
#include "tools/lsp/transport.h"

namespace rosetta::lsp {
namespace {

enum class Code {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  NotInitialized = -32002,
  RequestFailed = -32803,
};

struct Failure {
  Code code;
  std::string message;
};

constexpr std::pair<std::string_view, Encoding> kEncodings[] = {
    {"utf-16", Encoding::Utf16}, {"utf-8", Encoding::Utf8}, {"utf-32", Encoding::Utf32}};

std::string document_uri(const Json& params) { return params.at("textDocument").at("uri"); }

// The strings in a list that may be missing or malformed.
std::vector<std::string> strings_in(const Json& list) {
  std::vector<std::string> strings;
  for (const Json& item : list) {
    if (item.is_string()) strings.push_back(item);
  }
  return strings;
}

class Server {
 public:
  Server(std::ostream& out, const CheckOptions& options, std::string version)
      : out_(out), version_(std::move(version)), workspace_(options) {}

  bool run(std::istream& in) {
    while (out_ && !has_exited_) {
      if (in.rdbuf()->in_avail() <= 0) publish();
      const std::optional<std::string> body = read_message(in);
      if (!body) break;
      receive(Json::parse(*body, nullptr, /*allow_exceptions=*/false));
    }
    publish();
    return phase_ == Phase::ShutDown;
  }

 private:
  enum class Phase { Starting, Running, ShutDown };

  void send(Json message) {
    message["jsonrpc"] = "2.0";
    write_message(out_, message.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  void fail(const Json& id, const Failure& failure) {
    send({{"id", id}, {"error", {{"code", static_cast<int>(failure.code)}, {"message", failure.message}}}});
  }

  // A notification has no answer to carry its fault, so the client's log gets it.
  void guarded(const Json& id, const std::function<void()>& work) {
    Failure failure;
    try {
      return work();
    } catch (const Failure& thrown) {
      failure = thrown;
    } catch (const Json::exception& malformed) {
      failure = {Code::InvalidParams, malformed.what()};
    } catch (const Refusal& refusal) {
      failure = {Code::RequestFailed, refusal.what()};
    } catch (const Error& error) {
      failure = {Code::RequestFailed, error.what()};
    } catch (const std::exception& bug) {
      failure = {Code::InternalError, fmt::format("internal error: {}", bug.what())};
    }
    if (!id.is_null()) return fail(id, failure);
    send({{"method", "window/logMessage"}, {"params", {{"type", 1}, {"message", failure.message}}}});
  }

  void receive(const Json& message) {
    if (message.is_discarded()) return fail(nullptr, {Code::ParseError, "the message is not JSON in UTF-8"});
    const Json& id = member(message, {"id"});
    const Json& method = member(message, {"method"});
    const Json& params = member(message, {"params"});
    const bool has_id = id.is_string() || id.is_number();
    if (method.is_null() && (message.contains("result") || message.contains("error"))) return;
    if (!method.is_string() || (!has_id && !id.is_null()))
      return fail(has_id ? id : Json(), {Code::InvalidRequest, "the message is no request or notification"});

    // Of the changes that arrive together, only the last is checked.
    if (method != "textDocument/didChange") publish();
    guarded(id, [&] {
      if (has_id) return send({{"id", id}, {"result", answer(method, params)}});
      if (method == "exit") has_exited_ = true;
      if (phase_ == Phase::Running) take_note(method, params);
    });
  }

  Json answer(const std::string& name, const Json& params) {
    if (phase_ == Phase::Starting) {
      if (name != "initialize") throw Failure{Code::NotInitialized, "`initialize` must come first"};
      return initialize(params);
    }
    if (phase_ == Phase::ShutDown) throw Failure{Code::InvalidRequest, "the server has been shut down"};
    if (name == "initialize") throw Failure{Code::InvalidRequest, "the server is initialized already"};
    if (name == "shutdown") {
      phase_ = Phase::ShutDown;
      return nullptr;
    }
    const auto method = std::ranges::find(methods(), name, &Method::name);
    if (method == methods().end()) throw Failure{Code::MethodNotFound, "there is no method " + name};
    Cursor cursor = workspace_.find(path_of(document_uri(params)));
    if (method->has_position)
      cursor.offset = client_.offset(cursor.analysis->sources[cursor.file], params.at("position"));
    may_have_changed_ = true;  // on disk
    return method->answer({client_, workspace_, params, cursor});
  }

  Json initialize(const Json& params) {
    const Json& offered = member(params, {"capabilities"});
    const std::vector<std::string> encodings = strings_in(member(offered, {"general", "positionEncodings"}));
    auto encoding = kEncodings[0];
    for (const std::string& name : std::views::reverse(encodings)) {
      for (const auto& known : kEncodings) encoding = known.first == name ? known : encoding;
    }
    client_.encoding = encoding.second;
    const auto formats = strings_in(member(offered, {"textDocument", "hover", "contentFormat"}));
    client_.takes_markdown = formats.empty() || std::ranges::count(formats, "markdown") > 0;
    refreshes_hints_ = member(offered, {"workspace", "inlayHint", "refreshSupport"}) == true;
    if (const Json& root = member(params, {"rootUri"}); root.is_string())
      workspace_.folders.insert(path_of(root.get<std::string>()));
    for (const Path& folder : folders_in(member(params, {"workspaceFolders"})))
      workspace_.folders.insert(folder);

    phase_ = Phase::Running;
    Json ours = capabilities();
    ours["positionEncoding"] = encoding.first;
    ours["workspace"]["workspaceFolders"] = {{"supported", true}, {"changeNotifications", true}};
    return {{"capabilities", ours}, {"serverInfo", {{"name", "mc"}, {"version", version_}}}};
  }

  static std::vector<Path> folders_in(const Json& list) {
    std::vector<Path> folders;
    for (const Json& folder : list) folders.push_back(path_of(folder.at("uri").get<std::string>()));
    return folders;
  }

  void take_note(const std::string& method, const Json& params) {
    may_have_changed_ = true;  // as after `didSave` and `didChangeWatchedFiles`
    if (method == "textDocument/didOpen") {
      const std::string uri = document_uri(params);
      workspace_.set_text(path_of(uri), params.at("textDocument").at("text"));
      client_.uris[identity_of(path_of(uri))] = uri;
      note_version(params);
    } else if (method == "textDocument/didChange") {
      change(path_of(document_uri(params)), params.at("contentChanges"));
      note_version(params);
    } else if (method == "textDocument/didClose") {
      const Path path = path_of(document_uri(params));
      workspace_.close(path);
      client_.uris.erase(identity_of(path));
      versions_.erase(document_uri(params));
    } else if (method == "workspace/didChangeWorkspaceFolders") {
      for (const Path& folder : folders_in(member(params, {"event", "removed"})))
        workspace_.folders.erase(folder);
      for (const Path& folder : folders_in(member(params, {"event", "added"})))
        workspace_.folders.insert(folder);
    }
  }

  void note_version(const Json& params) {
    const Json& version = member(params, {"textDocument", "version"});
    versions_[document_uri(params)] = version.is_number_integer() ? version : Json();
    edited_.insert(document_uri(params));
  }

  // The server asks for whole texts, but takes a range too.
  void change(const Path& path, const Json& changes) {
    const auto draft = workspace_.drafts().find(identity_of(path));
    if (draft == workspace_.drafts().end())
      throw Failure{Code::InvalidParams, path.string() + " is not open"};
    std::string text = draft->second.text;
    for (const Json& each : changes) {
      const Json& range = member(each, {"range"});
      if (range.is_null()) {
        text = each.at("text");
        continue;
      }
      const SourceFile file("", text, 1);
      const std::size_t begin = client_.offset(file, range.at("start"));
      const std::size_t end = std::max<std::size_t>(begin, client_.offset(file, range.at("end")));
      text.replace(begin + text.size() - file.text().size(), end - begin, each.at("text").get<std::string>());
    }
    workspace_.set_text(path, std::move(text));
  }

  // By URI. A file that two programs use has the diagnostics of both.
  std::map<std::string, Json> gather(const Analyses& programs) const {
    std::map<std::string, Json> all;
    for (const std::string& uri : std::views::values(client_.uris)) all[uri] = Json::array();
    std::set<std::pair<std::string, Json>> seen;
    for (const auto& program : programs) {
      for (const Diagnostic& problem : problems(*program)) {
        const auto [entry, is_new] =
            seen.emplace(client_.uri(*program, problem.span.file), client_.diagnostic(*program, problem));
        if (is_new) all[entry->first].push_back(entry->second);
      }
    }
    return all;
  }

  void send_diagnostics(const std::string& uri, const Json& diagnostics) {
    Json params = {{"uri", uri}, {"diagnostics", diagnostics}};
    if (const auto version = versions_.find(uri); version != versions_.end() && !version->second.is_null())
      params["version"] = version->second;
    send({{"method", "textDocument/publishDiagnostics"}, {"params", params}});
  }

  // Sends the diagnostics of each document that was edited, and of each other file whose own have changed.
  void publish() {
    if (phase_ != Phase::Running || !std::exchange(may_have_changed_, false)) return;
    guarded(nullptr, [&] {
      const Analyses programs = workspace_.programs();
      if (programs == published_programs_ && edited_.empty()) return;
      std::map<std::string, Json> current = gather(programs);
      for (const std::string& uri : std::views::keys(published_)) {
        if (!current.contains(uri)) send_diagnostics(uri, Json::array());
      }
      for (const auto& [uri, diagnostics] : current) {
        if (edited_.contains(uri) || published_[uri] != diagnostics) send_diagnostics(uri, diagnostics);
      }
      // An editor asks again by itself only about the document that it has changed.
      if (refreshes_hints_ && (edited_.empty() || client_.uris.size() > 1))
        send({{"id", ++requests_}, {"method", "workspace/inlayHint/refresh"}});
      published_ = std::move(current);
      published_programs_ = programs;
      edited_.clear();
    });
  }

  std::ostream& out_;
  std::string version_;
  Workspace workspace_;
  Client client_;
  Phase phase_ = Phase::Starting;
  bool has_exited_ = false;
  bool refreshes_hints_ = false;
  int requests_ = 0;

  bool may_have_changed_ = false;
  std::map<std::string, Json> versions_;  // these three by URI
  std::set<std::string> edited_;
  std::map<std::string, Json> published_;
  Analyses published_programs_;
};

}  // namespace

bool serve(std::istream& in, std::ostream& out, const CheckOptions& options, const std::string& version) {
  return Server(out, options, version).run(in);
}

}  // namespace rosetta::lsp
