add_library(hitd_data_access STATIC data_access.cc data_owner.cc)
hitd_expose_folder(hitd_data_access PUBLIC tools/access)
target_link_libraries(hitd_data_access PUBLIC hitd_storage hitd_client PRIVATE fmt::fmt)
