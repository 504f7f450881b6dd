add_library(hitd_location STATIC socket_location.cc)
hitd_expose_folder(hitd_location PUBLIC client/location)
set_target_properties(hitd_location PROPERTIES POSITION_INDEPENDENT_CODE ON) # For hitd_client.
