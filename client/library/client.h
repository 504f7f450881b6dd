#pragma once

#include "hitd/client.h"
