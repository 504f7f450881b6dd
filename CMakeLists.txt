cmake_minimum_required(VERSION 3.25)
project(hitd VERSION 0.1.0 LANGUAGES CXX)

# Inside another project, hitd is its client library and nothing more, unless that asks for more.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  option(BUILD_TESTING "Build the tests" ON)
endif()
option(HITD_PROGRAMS "Build the programs, and not only the client library" ${PROJECT_IS_TOP_LEVEL})
option(HITD_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
set(HITD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
add_compile_definitions(HITD_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--as-needed)
if(HITD_SANITIZE)
  add_compile_options(-fsanitize=${HITD_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HITD_SANITIZE})
endif()

if(HITD_INSTALL)
  include(GNUInstallDirs)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
if(NOT TARGET absl::status) # A parent project may build its own.
  find_package(absl REQUIRED)
endif()

# Lets `target`, and whatever links it, include "<folder>/...". The source root is on no include
# path, so a target sees only the folders of the targets that it links.
function(hitd_expose_folder target scope folder)
  string(MAKE_C_IDENTIFIER ${folder} view)
  set(root ${PROJECT_BINARY_DIR}/include/${view})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope} ${root})
endfunction()

if(NOT HITD_PROGRAMS)
  add_subdirectory(client)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(storage)
add_subdirectory(client)
add_subdirectory(daemon)
add_subdirectory(tools)
add_subdirectory(tools/bench_counter)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(tests)
endif()

if(HITD_INSTALL)
  add_subdirectory(tools/packaging)
endif()
