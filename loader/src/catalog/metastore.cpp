#include "catalog/metastore.hpp"

#include <spdlog/logger.h>

#include "support/fail.hpp"
#include "udfkit/loader/limits.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {

namespace fs = std::filesystem;

namespace {

bool is_there(const fs::path& path) { return stamp_of(path) != FileStamp(); }

void add_stored_paths(const MetastoreState& state, const Store& store, std::set<fs::path>& paths) {
  const auto add = [&](ResourceKind kind, const Pin& each) {
    paths.insert(store.path_in_home(kind, each.digest));
  };
  const auto add_both_versions = [&](const auto& entry) {
    entry.current.for_each(add);
    if (entry.previous) entry.previous->for_each(add);
  };
  for (const auto& [name, function] : state.functions) add_both_versions(*function);
  for (const auto& [name, plugin] : state.plugins) add_both_versions(*plugin);
}

}  // namespace

const MetastoreState& Snapshot::state() const {
  if (!is_readable()) throw Error(fault_);
  return state_;
}

std::shared_ptr<const PinnedFunction> Snapshot::find(const std::string& full_name) const {
  if (!is_readable() && texts_.find('"' + full_name + '"') == std::string::npos) return nullptr;
  return state().find(full_name);
}

std::vector<std::string> Snapshot::names() const {
  std::vector<std::string> names;
  for (const auto& [name, function] : state_.functions) names.push_back(name);
  // The texts may be no JSON, so whatever follows a key "name" counts.
  constexpr std::string_view key = "\"name\"";
  for (std::size_t at = 0; (at = texts_.find(key, at)) != std::string::npos;) {
    at += key.size();
    const std::size_t start = texts_.find('"', at) + 1;
    const std::string name = texts_.substr(start, texts_.find('"', start) - start);
    const std::size_t dot = name.find('.');
    if (dot != std::string::npos && is_plain_name(name.substr(0, dot)) &&
        is_plain_name(name.substr(dot + 1)))
      names.push_back(name);
  }
  return names;
}

std::shared_ptr<const Snapshot> Metastore::read() {
  const FileStamp latest = stamp_of(home_.metastore());
  // What is wrong with a file that is not readable may lie outside it, so that one is tried again.
  if (const std::lock_guard lock(mutex_);
      file_.is_open() && snapshot_->is_readable() && stamp_ == latest)
    return snapshot_;

  // The copy is written after the file, so it is looked for before.
  const bool has_copy = is_there(last_good_path());
  Descriptor file = open_to_read(home_.metastore());
  const bool is_missing = !file.is_open() && (errno == ENOENT || errno == ENOTDIR);
  const FileStamp stamp = stamp_of(file);
  std::shared_ptr<const Snapshot> snapshot;
  if (is_missing && has_copy) {
    snapshot = std::make_shared<Snapshot>(
        fmt::format("{} is missing; `udfkit restore` brings back the last good state, or remove {} "
                    "to start afresh",
                    home_.metastore().string(), last_good_path().string()),
        true, text_if_readable(last_good_path()));
  } else {
    snapshot = std::make_shared<Snapshot>(is_missing ? Snapshot(MetastoreState()) : load(file));
  }
  remember(snapshot, stamp, std::move(file));
  return snapshot;
}

void Metastore::remember(std::shared_ptr<const Snapshot> snapshot, FileStamp stamp,
                         Descriptor file) {
  const std::lock_guard lock(mutex_);
  snapshot_.swap(snapshot);
  stamp_ = stamp;
  file_ = std::move(file);
}

Snapshot Metastore::load(const Descriptor& file) const {
  const std::string path = home_.metastore();
  std::string text;
  const auto faulty = [&](const std::string& fault, bool is_damaged) {
    return Snapshot(fault, is_damaged, to_lower(text + text_if_readable(last_good_path())));
  };
  try {
    text = file.is_open() ? read_file(file, path, max_file_size) : read_file(path, max_file_size);
    home_.check();
  } catch (const Error& error) {
    return faulty(error.what(), false);
  }
  try {
    logger_->debug("parsing {}", path);
    return Snapshot(parse_metastore(text));
  } catch (const LaterFormat& error) {
    return faulty(fmt::format("{} {}", path, error.what()), false);
  } catch (const Error& error) {
    const bool has_copy = is_there(last_good_path());
    return faulty(
        fmt::format("{} is damaged: {}. Mend it{}", path, error.what(),
                    has_copy ? ", or bring back the last good state with `udfkit restore`" : ""),
        true);
  }
}

std::string Metastore::text_if_readable(const fs::path& path) const {
  try {
    return read_file(path, max_file_size);
  } catch (const Error& error) {
    logger_->debug("{}", error.what());
    return "";
  }
}

void Metastore::update(const std::function<void(MetastoreState&)>& change) {
  const Descriptor home_lock = home_.lock();
  MetastoreState state = read()->state();
  change(state);
  write(to_json_text(state));

  Descriptor file = open_to_read(home_.metastore());
  const FileStamp stamp = stamp_of(file);
  remember(std::make_shared<Snapshot>(std::move(state)), stamp, std::move(file));
}

void Metastore::write(const std::string& text) const {
  if (text.size() > max_file_size)
    fail("the metastore would pass its limit of {} MiB", max_file_size >> 20);
  remove_drafts();
  try {
    // It may be a link into a folder under version control.
    replace_file(fs::weakly_canonical(home_.metastore()), text, home_.file_permissions());
  } catch (const NotFlushed& error) {
    logger_->warn("the change is saved, but may not survive a loss of power: {}", error.what());
  }
  try {
    replace_file(last_good_path(), text, home_.file_permissions());
  } catch (const Error& error) {
    logger_->warn(
        "the change is saved, but the copy for `udfkit restore` may be the one before it: {}",
        error.what());
  }
}

void Metastore::remove_drafts() const {
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(home_.path(), ignored)) {
    if (is_draft(path) && path.filename().string().starts_with("metastore."))
      fs::remove(path, ignored);
  }
}

std::optional<fs::path> Metastore::restore() {
  const Descriptor home_lock = home_.lock();
  if (const auto snapshot = read(); !snapshot->is_damaged()) {
    snapshot->state();
    fail("{} is not damaged, so there is nothing to restore", home_.metastore().string());
  }
  const std::string text = read_file(last_good_path(), max_file_size);
  try {
    parse_metastore(text);
  } catch (const Error& error) {
    fail("{} cannot be used either: {}", last_good_path().string(), error.what());
  }
  std::optional<fs::path> kept;
  if (is_there(home_.metastore())) {
    const std::string damaged = read_file(home_.metastore(), max_file_size);
    kept = home_.path() / fmt::format("metastore.damaged-{}.json", sha256(damaged).substr(0, 12));
    replace_file(*kept, damaged, home_.file_permissions());
  }
  write(text);
  return kept;
}

std::vector<RemovedFile> Metastore::collect_garbage(const Store& store) {
  const Descriptor home_lock = home_.lock();
  const auto snapshot = read();
  std::set<fs::path> kept;
  add_stored_paths(snapshot->state(), store, kept);
  // After an edit by hand or a crash the copy differs, and a restore would need its files.
  try {
    add_stored_paths(parse_metastore(text_if_readable(last_good_path())), store, kept);
  } catch (const Error& error) {
    logger_->debug("{} keeps no file: {}", last_good_path().string(), error.what());
  }
  remove_drafts();
  return store.remove_all_but(kept);
}

}  // namespace udfkit::loader
