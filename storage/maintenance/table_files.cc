#include "storage/maintenance/table_files.h"

#include <charconv>
#include <map>
#include <memory>
#include <utility>

#include <rocksdb/metadata.h>
#include <rocksdb/sst_file_reader.h>

#include "storage/maintenance/row_scan.h"
#include "storage/status_macros.h"
#include "storage/totals/rocksdb_calls.h"
#include "storage/totals/rocksdb_options.h"

namespace hitd {
namespace {

rocksdb::Options OptionsFor(const DataFolder& folder) {
  return MakeRocksDbOptions(folder.files().rocksdb_env(), kToolCacheBytes);
}

std::optional<std::vector<rocksdb::LiveFileMetaData>> ReadManifest(const DataFolder& folder) {
  rocksdb::Options options = OptionsFor(folder);
  options.paranoid_checks = false;  // So that it opens although files are missing or broken.
  options.skip_stats_update_on_db_open = true;
  std::unique_ptr<rocksdb::DB> db;
  if (!OpenDatabase(options, folder.totals_dir(), false, db).ok()) return std::nullopt;
  std::vector<rocksdb::LiveFileMetaData> listed;
  db->GetLiveFilesMetaData(&listed);
  return listed;
}

}  // namespace

absl::StatusOr<TableFiles> ListTableFiles(const DataFolder& folder) {
  const auto names = folder.files().List(folder.totals_dir());
  if (absl::IsNotFound(names.status())) return TableFiles();
  HITD_RETURN_IF_ERROR(names.status());

  const auto manifest = ReadManifest(folder);
  std::map<uint64_t, TableFile> by_number;
  for (const auto& file : manifest.value_or(std::vector<rocksdb::LiveFileMetaData>())) {
    by_number[file.file_number] = {.path = folder.totals_dir() / file.relative_filename,
                                   .number = file.file_number,
                                   .listed = true,
                                   .first_row = file.smallestkey,
                                   .last_row = file.largestkey};
  }
  for (const std::string& name : *names) {
    uint64_t number = 0;
    const auto [suffix, error] = std::from_chars(name.data(), name.data() + name.size(), number);
    if (error != std::errc() || std::string_view(suffix) != ".sst") continue;
    TableFile& file = by_number[number];
    file.path = folder.totals_dir() / name;
    file.number = number;
    HITD_ASSIGN_OR_RETURN(const auto opened, folder.files().Open(file.path));
    file.size_bytes = opened->size_bytes();
  }

  TableFiles tables{.has_manifest = manifest.has_value()};
  for (auto& [number, file] : by_number) tables.files.push_back(std::move(file));
  return tables;
}

absl::Status CheckTableFile(const DataFolder& folder, const Path& path) {
  rocksdb::SstFileReader reader(OptionsFor(folder));
  rocksdb::Status status = reader.Open(path);
  if (status.ok()) status = reader.VerifyChecksum();
  return Translate(status, "read", path);
}

std::optional<uint64_t> EndOfRows(const DataFolder& folder, const Path& path) {
  rocksdb::SstFileReader reader(OptionsFor(folder));
  if (!reader.Open(path).ok()) return std::nullopt;
  return reader.GetTableProperties()->data_size;
}

}  // namespace hitd
