# The library, its headers, its CMake package and its pkg-config file. All of it can be moved.

include(CMakePackageConfigHelpers)

install(TARGETS hitd_client EXPORT hitd
  ARCHIVE COMPONENT library
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/hitd TYPE INCLUDE COMPONENT library)

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hitd)
write_basic_package_version_file(hitdConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT hitd NAMESPACE hitd:: FILE hitdTargets.cmake
  DESTINATION ${cmake_dir} COMPONENT library)
install(FILES package/hitdConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/hitdConfigVersion.cmake
  DESTINATION ${cmake_dir} COMPONENT library)

file(RELATIVE_PATH includedir_from_libdir
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(JOIN " " absl_modules ${public_absl} ${private_absl})
string(REPLACE "::" "_" absl_modules ${absl_modules})
configure_file(package/hitd.pc.in hitd.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hitd.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
