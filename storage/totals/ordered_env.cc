#include "storage/totals/ordered_env.h"

#include <string>

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include "storage/files/file_system.h"

namespace hitd {
namespace {

class OrderedFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  using FileSystemWrapper::FileSystemWrapper;

  const char* Name() const override { return "hitd.OrderedFileSystem"; }

  rocksdb::IOStatus RenameFile(const std::string& from, const std::string& to,
                               const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* context) override {
    std::unique_ptr<rocksdb::FSDirectory> directory;
    rocksdb::IOStatus status = NewDirectory(Path(to).parent_path(), options, &directory, context);
    if (status.ok()) status = directory->Fsync(options, context);
    if (status.ok()) status = directory->Close(options, context);
    return status.ok() ? target()->RenameFile(from, to, options, context) : status;
  }
};

class OrderedEnv final : public rocksdb::EnvWrapper {
 public:
  explicit OrderedEnv(rocksdb::Env* base) : EnvWrapper(base) {
    file_system_ = std::make_shared<OrderedFileSystem>(base->GetFileSystem());
    system_clock_ = base->GetSystemClock();
  }
};

}  // namespace

std::unique_ptr<rocksdb::Env> MakeOrderedEnv(rocksdb::Env* base) {
  return std::make_unique<OrderedEnv>(base);
}

}  // namespace hitd
