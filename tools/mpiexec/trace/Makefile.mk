bin_mpiexec_SOURCES += tools/mpiexec/trace/activities.c tools/mpiexec/trace/activities.h \
	tools/mpiexec/trace/delays.c tools/mpiexec/trace/delays.h tools/mpiexec/trace/focus.c \
	tools/mpiexec/trace/focus.h tools/mpiexec/trace/logs.c tools/mpiexec/trace/loss_advice.c \
	tools/mpiexec/trace/loss_output.c tools/mpiexec/trace/loss_words.c \
	tools/mpiexec/trace/losses.c tools/mpiexec/trace/losses.h tools/mpiexec/trace/meetings.c \
	tools/mpiexec/trace/numbers.h tools/mpiexec/trace/page.c tools/mpiexec/trace/pairs.c \
	tools/mpiexec/trace/paths.c tools/mpiexec/trace/paths.h tools/mpiexec/trace/profile.c \
	tools/mpiexec/trace/run.c tools/mpiexec/trace/run.h tools/mpiexec/trace/table.c \
	tools/mpiexec/trace/table.h tools/mpiexec/trace/time_profile.c \
	tools/mpiexec/trace/time_profile.h tools/mpiexec/trace/trace_events.c \
	tools/mpiexec/trace/tracing.c tools/mpiexec/trace/tracing.h tools/mpiexec/trace/waits.c \
	tools/mpiexec/trace/waits.h tools/mpiexec/trace/window_waits.c

# The page is built into mpiexec: its markup, then its scripts in this order.
page_folder = $(srcdir)/tools/mpiexec/trace/page
page_scripts = $(addprefix $(page_folder)/,words.js run.js opening.js view.js pen.js lanes.js \
	arrows.js path.js drawing.js timeline.js moves.js pointer.js keys.js details.js heading.js \
	losses.js sites.js matrix.js main.js)

page_bytes.inc: $(page_folder)/page.html $(page_scripts)
	$(AM_V_GEN){ cat $<; echo '<script>'; cat $(page_scripts); echo '</script>'; } | \
	    od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@

BUILT_SOURCES += page_bytes.inc
CLEANFILES += page_bytes.inc
# Not the folder itself, which make would try to compile from page.c.
EXTRA_DIST += $(page_folder)/page.html $(page_scripts) $(page_folder)/.eslintrc.json
