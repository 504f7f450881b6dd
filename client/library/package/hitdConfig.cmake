include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(Threads)
find_dependency(PkgConfig)

pkg_check_modules(hitd_hiredis QUIET IMPORTED_TARGET hiredis)
if(NOT hitd_hiredis_FOUND)
  set(hitd_FOUND FALSE)
  set(hitd_NOT_FOUND_MESSAGE "pkg-config does not find hiredis. On Debian, install libhiredis-dev.")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/hitdTargets.cmake)
