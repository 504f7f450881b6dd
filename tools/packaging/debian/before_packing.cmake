# CPack runs this on the staged files, to put them where Debian expects them.

set(share ${CPACK_TEMPORARY_DIRECTORY}/programs/usr/share)
if(EXISTS ${share})
  # Debian's zsh reads site-functions only below /usr/local.
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()
