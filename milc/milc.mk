# The stand-in for QUDA under MILC. $(BUILD)/milc is laid out as it is installed; see docs/milc.md.

MILC_OBJECTS := $(call objects,milc/*.c)
MILC_HEADERS := $(addprefix $(BUILD)/,$(wildcard milc/include/*.h))
MILC_LIBRARY := $(BUILD)/milc/lib/libquda.so

all install: $(MILC_LIBRARY) $(MILC_HEADERS)

$(MILC_HEADERS): $(BUILD)/%: %
	@mkdir -p $(@D) && cp $< $@

# It finds the library through a link beside it, so MILC needs only the one path, wherever LIBDIR is.
$(MILC_LIBRARY): $(MILC_OBJECTS) $(VERSIONED)
	@mkdir -p $(@D) && ln -sf ../../install/$(notdir $(VERSIONED)) $(@D)/$(SONAME)
	$(call link,-shared -Wl$(comma)-soname=$(@F) -Wl$(comma)-rpath='$$ORIGIN' -Wl$(comma)--as-needed $(VERSIONED))

MILC_CALLER := $(filter-out tests/milc/test_%,$(wildcard tests/milc/*.c))
$(filter $(BUILD)/tests/test_milc_%,$(TESTS)): $(MILC_OBJECTS) $(call objects,$(MILC_CALLER))
