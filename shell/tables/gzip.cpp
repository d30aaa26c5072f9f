#include "shell/tables/gzip.hpp"

#include <zlib.h>

#include <duckdb/common/gzip_file_system.hpp>
#include <duckdb/main/client_context.hpp>
#include <vector>

namespace udfkit::shell {
namespace {

class GzipReader final : public duckdb::FileHandle {
 public:
  GzipReader(duckdb::FileSystem& system, duckdb::unique_ptr<FileHandle> opened)
      : FileHandle(system, opened->path, opened->GetFlags()), file(std::move(opened)) {
    constexpr int gzip_only = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
  }
  ~GzipReader() override { inflateEnd(&stream_); }

  std::int64_t read(void* buffer, std::int64_t count) {
    stream_.next_out = static_cast<Bytef*>(buffer);
    stream_.avail_out = static_cast<uInt>(std::min<std::int64_t>(count, INT32_MAX));
    while (stream_.avail_out > 0 && (has_input() || is_inside_member_)) {
      // Several files may be joined into one, and a tape's block may end in zeros.
      if (!is_inside_member_ && position_ > stream_.avail_in && *stream_.next_in == 0) {
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      is_inside_member_ = status != Z_STREAM_END;
      if (status == Z_STREAM_END) {
        inflateReset(&stream_);
      } else if (status != Z_OK) {
        throw duckdb::IOException("%s is no whole gzip file: %s", path,
                                  stream_.msg != nullptr ? stream_.msg : "it is cut short");
      }
    }
    return stream_.next_out - static_cast<Bytef*>(buffer);
  }

  void start_again() {
    file->Reset();
    inflateReset(&stream_);
    stream_.avail_in = 0;
    position_ = 0;
    is_inside_member_ = false;
  }

  void Close() override { file->Close(); }
  duckdb::idx_t GetProgress() override { return position_; }
  duckdb::FileCompressionType GetFileCompressionType() override {
    return duckdb::FileCompressionType::GZIP;
  }

  const duckdb::unique_ptr<FileHandle> file;

 private:
  bool has_input() {
    if (stream_.avail_in > 0) return true;
    stream_.next_in = input_.data();
    stream_.avail_in = static_cast<uInt>(file->Read(input_.data(), input_.size()));
    position_ += stream_.avail_in;
    return stream_.avail_in > 0;
  }

  z_stream stream_{};
  std::vector<Bytef> input_ = std::vector<Bytef>(1 << 16);
  duckdb::idx_t position_ = 0;
  bool is_inside_member_ = false;
};

class CheckedGzip final : public duckdb::FileSystem {
 public:
  std::string GetName() const override { return "CheckedGzip"; }

  duckdb::unique_ptr<duckdb::FileHandle> OpenCompressedFile(
      duckdb::QueryContext context, duckdb::unique_ptr<duckdb::FileHandle> file,
      bool writes) override {
    if (writes) return writer_.OpenCompressedFile(context, std::move(file), true);
    return duckdb::make_uniq<GzipReader>(*this, std::move(file));
  }

  using FileSystem::Read;
  std::int64_t Read(duckdb::FileHandle& handle, void* buffer, std::int64_t count) override {
    return handle.Cast<GzipReader>().read(buffer, count);
  }
  void Reset(duckdb::FileHandle& handle) override { handle.Cast<GzipReader>().start_again(); }
  std::int64_t GetFileSize(duckdb::FileHandle& handle) override {
    return static_cast<std::int64_t>(handle.Cast<GzipReader>().file->GetFileSize());
  }
  bool OnDiskFile(duckdb::FileHandle& handle) override {
    return handle.Cast<GzipReader>().file->OnDiskFile();
  }
  bool CanSeek() override { return false; }

 private:
  duckdb::GZipFileSystem writer_;
};

}  // namespace

void check_gzip_files(duckdb::FileSystem& files) {
  files.RegisterSubSystem(duckdb::FileCompressionType::GZIP, duckdb::make_uniq<CheckedGzip>());
}

}  // namespace udfkit::shell
