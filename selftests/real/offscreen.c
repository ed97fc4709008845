// SPDX-License-Identifier: GPL-2.0
/*
 * A GL client with no window, which uses the GPU only when told to. For each line of its input,
 * "draw" or "compute", it submits one such job and waits for it.
 */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

static void context_create(void)
{
	static const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE };
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	EGLContext context;

	if (!eglInitialize(display, NULL, NULL))
		errx(1, "cannot open the GPU: EGL error %#x", eglGetError());
	context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
	if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
		errx(1, "cannot make a GLES 3 context: EGL error %#x", eglGetError());
}

static void draw_prepare(void)
{
	GLuint framebuffer, pixels;

	glGenRenderbuffers(1, &pixels);
	glBindRenderbuffer(GL_RENDERBUFFER, pixels);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 64, 64);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixels);
}

static void compute_prepare(void)
{
	const char *source = "#version 310 es\n"
			     "layout(local_size_x = 1) in;\n"
			     "layout(binding = 0) buffer counter { uint count; };\n"
			     "void main() { count++; }\n";
	GLuint buffer;

	glGenBuffers(1, &buffer);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
	glBufferData(GL_SHADER_STORAGE_BUFFER, sizeof(GLuint), NULL, GL_DYNAMIC_COPY);
	glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
}

int main(void)
{
	char line[32];

	context_create();
	draw_prepare();
	compute_prepare();
	while (fgets(line, sizeof(line), stdin)) {
		GLenum error;

		line[strcspn(line, "\n")] = '\0';
		if (!strcmp(line, "draw"))
			glClear(GL_COLOR_BUFFER_BIT);
		else if (!strcmp(line, "compute"))
			glDispatchCompute(1, 1, 1);
		else
			errx(2, "'%s' is neither 'draw' nor 'compute'", line);
		glFinish();
		error = glGetError();
		if (error)
			errx(1, "cannot %s: GL error %#x", line, error);
	}
	return 0;
}
