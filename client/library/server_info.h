#pragma once

#include "hitd/server_info.h"
