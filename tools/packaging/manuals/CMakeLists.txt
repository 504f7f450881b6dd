# Man pages and completions, made from each program's --help.

find_program(HITD_AWK awk REQUIRED)
find_program(HITD_GZIP gzip REQUIRED)
list(JOIN programs " " program_names)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(made ${CMAKE_CURRENT_BINARY_DIR})
foreach(program IN LISTS programs)
  set(describe
    ${CMAKE_COMMAND} -E env HOME=/HOME --unset=XDG_DATA_HOME --unset=XDG_RUNTIME_DIR
      --unset=XDG_STATE_HOME
    ${HITD_AWK} -v path=$<TARGET_FILE:${program}> -v version=${PROJECT_VERSION}
      -v programs=${program_names} -v title=${title_${program}} -f ${here}/read_help.awk)
  add_custom_command(OUTPUT ${program}.1.gz ${program}.bash _${program}
    COMMAND ${describe} -f ${here}/man.awk > ${program}.1
    COMMAND ${HITD_GZIP} -9nf ${program}.1
    COMMAND ${describe} -f ${here}/bash.awk > ${program}.bash
    COMMAND ${describe} -f ${here}/zsh.awk > _${program}
    DEPENDS ${program} read_help.awk man.awk bash.awk zsh.awk
    COMMENT "Making the man page and completions of ${program}"
    VERBATIM)
  list(APPEND pages ${program}.1.gz)

  install(FILES ${made}/${program}.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${made}/${program}.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${made}/_${program} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endforeach()
add_custom_target(manuals ALL DEPENDS ${pages})
