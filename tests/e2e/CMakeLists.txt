function(hitd_has_pytest result python)
  execute_process(COMMAND ${python} -c "import pytest, redis" RESULT_VARIABLE failed
                  OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(HITD_PYTHON python3 VALIDATOR hitd_has_pytest REQUIRED)

# One test for each file. The label "slow" keeps a file out of the quick run, and "threads" also
# runs it under ThreadSanitizer, which builds hitd alone.
set(threaded test_durability test_scrapers test_stop_under_load)
file(GLOB files CONFIGURE_DEPENDS test_*.py slow/test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  set(labels e2e)
  if(file MATCHES "/slow/[^/]*$")
    list(APPEND labels slow)
  endif()
  if(name IN_LIST threaded)
    list(APPEND labels threads)
  endif()
  add_test(NAME e2e.${name} COMMAND ${HITD_PYTHON} -B -m pytest -q -p no:cacheprovider ${file}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(e2e.${name} PROPERTIES LABELS "${labels}" TIMEOUT 900
    ENVIRONMENT "HITD_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};HITD_SANITIZE=${HITD_SANITIZE}")
endforeach()
