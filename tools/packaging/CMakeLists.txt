# What `cmake --install` puts in place for the component `programs`, and the Debian packages.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)

# Each with its line for whatis.
set(programs hitd hit hit-admin hit-compact hit-fleet hit-bench)
set(title_hitd "durable, high-frequency counter daemon")
set(title_hit "count events in hitd, and read the totals")
set(title_hit-admin "back up, check and repair hitd's data")
set(title_hit-compact "compact hitd's log into its totals")
set(title_hit-fleet "gather the counters of many hitd hosts")
set(title_hit-bench "measure hitd and compare it with other servers")
install(TARGETS ${programs})

add_subdirectory(manuals)

set(php ${PROJECT_SOURCE_DIR}/client/php)
install(FILES ${php}/autoload.php ${php}/composer.json DESTINATION ${CMAKE_INSTALL_DATADIR}/php/Hitd)
install(DIRECTORY ${php}/src DESTINATION ${CMAKE_INSTALL_DATADIR}/php/Hitd)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/fleet/*.example)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(FILES hitd.conf prometheus-alerts.yml ${examples} DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME hitd.conf)

file(GLOB units CONFIGURE_DEPENDS systemd/hit* ${PROJECT_SOURCE_DIR}/tools/fleet/hit*.in)
configure_file(install_configured.cmake.in install_configured.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install_configured.cmake)

include(debian/package.cmake)
