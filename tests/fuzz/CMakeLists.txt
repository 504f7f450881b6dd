# A fuzzer runs only in a clang build whose HITD_SANITIZE has fuzzer-no-link. Other builds compile
# it, so that it keeps up with the code.
function(hitd_add_fuzzer name library runs)
  if(HITD_SANITIZE MATCHES fuzzer)
    add_executable(${name} ${name}.cc)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_test(NAME ${name} COMMAND ${name} -seed=1 -runs=${runs} -max_len=1000 ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS fuzz)
  else()
    add_library(${name} OBJECT ${name}.cc)
  endif()
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${library})
endfunction()

hitd_add_fuzzer(request_fuzzer hitd_daemon 200000 -dict=${CMAKE_CURRENT_SOURCE_DIR}/requests.dict)
hitd_add_fuzzer(memcached_fuzzer hitd_daemon 200000
  -dict=${CMAKE_CURRENT_SOURCE_DIR}/memcached.dict)
hitd_add_fuzzer(log_fuzzer hitd_storage 30000)
