find_package(spdlog REQUIRED)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET GLOBAL libuv)

add_library(hitd_daemon STATIC
  loop/thread_executor.cc
  memcached/memcached_batch.cc
  memcached/memcached_commands.cc
  memcached/memcached_session.cc
  net/connection.cc
  net/connections.cc
  net/listener.cc
  net/socket_file.cc
  net/store_session.cc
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

add_executable(hitd flags.cc main.cc)
target_link_libraries(hitd PRIVATE hitd_daemon hitd_location absl::cleanup CLI11::CLI11)
