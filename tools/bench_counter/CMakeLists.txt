add_executable(hit-bench-counter main.cc)
target_link_libraries(hit-bench-counter PRIVATE hitd::client fmt::fmt Threads::Threads)
