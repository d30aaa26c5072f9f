#include "plugins/store.hpp"

#include <cstdlib>
#include <map>

#include "support/fail.hpp"
#include "udfkit/loader/limits.hpp"

namespace udfkit::loader {

namespace fs = std::filesystem;

namespace {

bool is_stored_name(const fs::path& path) {
  return is_sha256(path.stem().string()) &&
         (path.extension() == ".so" || path.extension() == ".data");
}

// Each connection of an engine may have a host of its own, so this belongs to the process.
struct KnownFiles {
  struct File {
    FileStamp verified;  // So that it is hashed once.
    // A lease takes a mapping, and a query may have more calls than a process may have of those.
    std::weak_ptr<const StoredFile> lease;
    std::uint64_t leased_inode = 0;
  };

  ShortMutex mutex;
  std::map<std::string, File> files;
};

Lease lease_on(const fs::path& path, const Descriptor& file, const FileStamp& stamp) {
  auto& known = process_wide<KnownFiles>();
  Lease lease;
  if (const std::lock_guard lock(known.mutex); known.files[path].leased_inode == stamp.inode)
    lease = known.files[path].lease.lock();
  if (lease) {
    lease->renew();
    return lease;
  }
  lease = std::make_shared<StoredFile>(path, file);
  const std::lock_guard lock(known.mutex);
  known.files[path].lease = lease;
  known.files[path].leased_inode = stamp.inode;
  return lease;
}

Lease lease_if_intact(const fs::path& path, const std::string& digest) {
  const Descriptor file = open_to_read(path);
  if (!file.is_open()) return nullptr;
  const FileStamp stamp = stamp_of(file);
  Lease lease = lease_on(path, file, stamp);
  // It may have been collected between the opening and the lock.
  if (stamp.inode != stamp_of(path).inode || stamp.size > static_cast<std::int64_t>(max_file_size))
    return nullptr;
  auto& known = process_wide<KnownFiles>();
  if (const std::lock_guard lock(known.mutex); known.files[path].verified == stamp) return lease;
  if (sha256(read_file(file, path, max_file_size)) != digest) return nullptr;
  const std::lock_guard lock(known.mutex);
  known.files[path].verified = stamp;
  return lease;
}

}  // namespace

Store::~Store() {
  std::error_code ignored;
  if (!temporary_folder_.empty() && !folder_birthplace_.is_inherited())
    fs::remove_all(temporary_folder_, ignored);
}

fs::path Store::path_in_home(ResourceKind kind, const std::string& digest) const {
  return home_.plugins() / (digest + (kind == ResourceKind::Jar ? ".so" : ".data"));
}

Lease Store::put(ResourceKind kind, std::string_view bytes, const std::string& digest) {
  fs::path path = path_in_home(kind, digest);
  const bool is_writable = home_.prepare();
  const Descriptor lock = is_writable ? home_.lock() : Descriptor();
  if (Lease lease = is_writable ? lease_if_intact(path, digest) : find(kind, digest)) return lease;
  if (!is_writable) path = temporary_folder(true) / path.filename();
  replace_file(path, bytes,
               is_writable ? home_.file_permissions() & static_cast<fs::perms>(0444)
                           : fs::perms::owner_read);
  return get(kind, digest);
}

Lease Store::find(ResourceKind kind, const std::string& digest) {
  home_.check();
  const fs::path path = path_in_home(kind, digest);
  if (Lease lease = lease_if_intact(path, digest)) return lease;
  const fs::path folder = temporary_folder(false);
  return folder.empty() ? nullptr : lease_if_intact(folder / path.filename(), digest);
}

Lease Store::get(ResourceKind kind, const std::string& digest) {
  if (Lease lease = find(kind, digest)) return lease;
  const fs::path path = path_in_home(kind, digest);
  if (!open_to_read(path).is_open()) fail_on_file("read the stored file", path);
  fail("the stored file {} no longer matches its digest, so it is not used", path.string());
}

Lease Store::keep(ResourceKind kind, const std::string& digest) const {
  const fs::path path = path_in_home(kind, digest);
  const Descriptor file = open_to_read(path);
  return file.is_open() ? lease_on(path, file, stamp_of(file)) : nullptr;
}

std::vector<RemovedFile> Store::remove_all_but(const std::set<fs::path>& kept) const {
  std::vector<RemovedFile> removed;
  for (const fs::path& path : fs::directory_iterator(home_.plugins())) {
    if (kept.contains(path) || !is_stored_name(is_draft(path) ? path.stem() : path)) continue;
    const auto size = static_cast<std::uintmax_t>(stamp_of(path).size);
    if (remove_unless_leased(path)) removed.push_back({path, size});
  }
  return removed;
}

fs::path Store::temporary_folder(bool makes_it) {
  const std::lock_guard lock(mutex_);
  // The one that a child inherits ends with its parent.
  if (makes_it && stamp_of(temporary_folder_) == FileStamp()) {
    const char* parent = std::getenv("TMPDIR");
    std::string name =
        fs::absolute(parent != nullptr && *parent != '\0' ? parent : P_tmpdir) / "udfkit-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      fail_on_file("use the home, which is read-only, or make", name);
    temporary_folder_ = name;
    folder_birthplace_ = {};
  }
  return temporary_folder_;
}

}  // namespace udfkit::loader
