add_library(hitd_location STATIC socket_location.cc)
hitd_expose_folder(hitd_location PUBLIC client/location)
