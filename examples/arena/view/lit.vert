#version 120

uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
uniform vec4 p3d_ColorScale;
uniform mat4 to_shadow_map;

attribute vec4 p3d_Vertex;
attribute vec3 p3d_Normal;
attribute vec4 p3d_Color;

varying vec3 position;
varying vec3 normal;
varying vec4 colour;
varying vec3 in_shadow_map;

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    position = (p3d_ModelMatrix * p3d_Vertex).xyz;
    normal = normalize(mat3(p3d_ModelMatrix) * p3d_Normal);
    colour = p3d_Color * p3d_ColorScale;
    // Lifted off its surface, so that no face shadows itself.
    in_shadow_map = (to_shadow_map * vec4(position + normal * 5.0, 1.0)).xyz * 0.5 + 0.5;
}
