find_package(civetweb REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(libsystemd REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET GLOBAL libuv)

add_library(hitd_daemon STATIC
  loop/thread_executor.cc
  memcached/memcached_batch.cc
  memcached/memcached_commands.cc
  memcached/memcached_session.cc
  monitoring/counter_lister.cc
  monitoring/escape.cc
  monitoring/figures.cc
  monitoring/sampler.cc
  monitoring/unanswered_errors.cc
  net/connection.cc
  net/connections.cc
  net/listener.cc
  net/socket_file.cc
  net/sockets.cc
  net/store_session.cc
  net/trickles.cc
  process.cc
  resp/inline_words.cc
  resp/reply.cc
  resp/request_batch.cc
  resp/request_parser.cc
  resp/resp_session.cc
  resp/transaction.cc
  server.cc
  settings.cc)
add_subdirectory(commands)
hitd_expose_folder(hitd_daemon PUBLIC daemon)
target_link_libraries(hitd_daemon
  PUBLIC hitd_storage PkgConfig::libuv absl::inlined_vector absl::strings absl::time fmt::fmt
         spdlog::spdlog Threads::Threads)

add_executable(hitd flags.cc main.cc monitoring/metric_families.cc monitoring/metrics_endpoint.cc
               systemd.cc)
target_link_libraries(hitd PRIVATE hitd_daemon hitd_location absl::cleanup CLI11::CLI11
                                   civetweb::civetweb-cpp prometheus-cpp::pull PkgConfig::libsystemd)
