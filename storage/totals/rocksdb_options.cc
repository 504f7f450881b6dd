#include "storage/totals/rocksdb_options.h"

#include <cstdarg>
#include <memory>

#include <rocksdb/cache.h>
#include <rocksdb/env.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>

#include "storage/totals/totals.h"

namespace hitd {
namespace {

// RocksDB's own LOG file aborts the process on a full disk. Every error that matters also comes
// back as a status.
class SilentLogger final : public rocksdb::Logger {
 public:
  SilentLogger() : rocksdb::Logger(rocksdb::InfoLogLevel::HEADER_LEVEL) {}
  using rocksdb::Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// Its automatic recovery reuses a file whose write failed, and aborts. Totals reopens instead.
class NoAutomaticRecovery final : public rocksdb::EventListener {
 public:
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* recover) override {
    *recover = false;
  }
};

// RocksDB takes a torn record at the end of its MANIFEST for damage. So each change writes a new
// MANIFEST, which counts only once it is synced and CURRENT names it.
void NeverAppendToManifest(auto& options) {
  options.max_manifest_file_size = 0;
  if constexpr (requires { options.max_manifest_space_amp_pct; }) {
    options.max_manifest_space_amp_pct = 0;  // Newer releases would raise the limit.
  }
}

rocksdb::BlockBasedTableOptions TableOptions(size_t cache_bytes) {
  rocksdb::BlockBasedTableOptions table;
  // Indexes and filters are cut in pieces and kept in the cache, so that their memory does not
  // grow with the data.
  table.block_cache = rocksdb::NewLRUCache(cache_bytes, 1, false, 0.9);
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.metadata_block_size = size_t{32} << 10;
  // A cold read wants one small row, so blocks are small and carry a hash index.
  table.block_size = kTableBlockBytes;
  table.block_restart_interval = 8;
  table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;
  // maintenance/table_reader.cc reads blocks of this checksum and version, uncompressed.
  table.checksum = rocksdb::kXXH3;  // Debian's build computes CRC32C in software.
  table.format_version = 5;         // The same files from every release of RocksDB.
  return table;
}

}  // namespace

rocksdb::Options MakeRocksDbOptions(rocksdb::Env* env, size_t cache_bytes) {
  rocksdb::Options options;
  options.env = env;
  options.info_log = std::make_shared<SilentLogger>();
  options.listeners.push_back(std::make_shared<NoAutomaticRecovery>());
  options.max_bgerror_resume_count = 0;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.max_open_files = Totals::kMaxOpenFiles;
  options.max_file_opening_threads = 1;
  options.allow_fallocate = false;
  NeverAppendToManifest(options);

  // Each commit flushes its own memtable. One that failed must not be finished by the close.
  options.write_buffer_size = size_t{1} << 30;
  options.arena_block_size = size_t{1} << 20;
  options.avoid_flush_during_shutdown = true;
  options.allow_concurrent_memtable_write = false;
  options.bytes_per_sync = size_t{1} << 20;  // So that no burst holds up the log's syncs.

  options.compression = rocksdb::kNoCompression;
  // Folds touch keys all over the range. Levels that differ little keep the rewriting down.
  options.level_compaction_dynamic_level_bytes = true;
  options.max_bytes_for_level_base = size_t{64} << 20;
  options.max_bytes_for_level_multiplier = 5;
  options.target_file_size_base = size_t{32} << 20;
  // The last level's filter would take most of the cache, and cost a miss nearly as much as a read.
  options.optimize_filters_for_hits = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(TableOptions(cache_bytes)));
  return options;
}

}  // namespace hitd
