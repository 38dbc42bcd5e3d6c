#version 120

uniform sampler2DShadow shadow_map;
uniform float shadow_texel;
uniform float sunlit;  // how much of the sun reaches it, or below 0 to ask the shadow map
uniform float tiled;
uniform float glow;
uniform float night_vision;
uniform vec3 eye;
uniform vec3 to_sun;
uniform vec4 sun;
uniform vec4 ambient;
uniform vec4 haze;
uniform vec4 room[2];  // the corners of the dark room. The first's w is how much of the sky's light is left there
uniform vec4 lamps[12];  // each is a place and its reach, a colour and its side of the room, and a way and its cone

varying vec3 position;
varying vec3 normal;
varying vec4 colour;
varying vec3 in_shadow_map;

float sunshine() {
    float sum = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 aside = (vec2(mod(float(i), 2.0), floor(float(i) / 2.0)) - 0.5) * shadow_texel;
        sum += shadow2D(shadow_map, in_shadow_map + vec3(aside, -0.0002)).r;
    }
    return sum / 4.0;
}

// Joints every two metres, and slabs that differ a little, give a sense of size and speed.
float tiles() {
    vec3 n = abs(normal);
    vec2 on_wall = vec2(dot(position.xy, vec2(-normal.y, normal.x)), position.z * 2.0);
    vec2 on_face = (n.z > 0.5 ? position.xy : on_wall) / 200.0 + 0.065;
    vec2 blur = fwidth(on_face) + 0.00001;
    vec2 joint = clamp((0.005 - abs(fract(on_face + 0.5) - 0.5)) / blur + 0.5, 0.0, 1.0) * min(vec2(1.0), 0.02 / blur);
    float slab = fract(dot(floor(on_face), floor(on_face.yx) * 0.137 + vec2(0.754, 0.569)));
    float grime = n.z > 0.5 ? 1.0 : mix(0.84, 1.0, smoothstep(0.0, 120.0, position.z));
    return (1.0 - 0.16 * max(joint.x, joint.y)) * (0.965 + 0.05 * slab) * grime;
}

void main() {
    vec3 inside = min(position - room[0].xyz, room[1].xyz - position);
    bool indoors = min(inside.x, min(inside.y, inside.z)) > 0.0;
    float sky = 0.85 + 0.2 * normal.z + 0.07 * normal.x;
    vec3 light = pow(ambient.rgb * sky, vec3(2.2)) * (indoors ? room[0].w : 1.0);
    light += pow(sun.rgb, vec3(2.2)) * max(0.0, dot(normal, to_sun)) * (sunlit < 0.0 ? sunshine() : sunlit) * 1.3;
    for (int i = 0; i < 12; i += 3) {
        if (lamps[i].w > 0.0 && lamps[i + 1].w * (indoors ? 1.0 : -1.0) >= 0.0) {
            vec3 away = position - lamps[i].xyz;
            float near = max(0.0, 1.0 - length(away) / lamps[i].w);
            away = normalize(away);
            float cone = smoothstep(lamps[i + 2].w, lamps[i + 2].w + 0.04, dot(away, lamps[i + 2].xyz));
            light += lamps[i + 1].rgb * near * near * cone * max(0.0, 0.25 - 0.75 * dot(normal, away));
        }
    }
    light = mix(light, light * 0.5 + 0.6, night_vision);

    vec3 lit = colour.rgb * mix(1.0, tiles(), tiled) * pow(light, vec3(1.0 / 2.2));
    lit = mix(lit, colour.rgb, glow);
    lit = mix(lit, haze.rgb, (1.0 - exp(-distance(position, eye) / 24000.0)) * (indoors ? 0.0 : 1.0));
    lit = mix(lit, vec3(0.3, 1.15, 0.4) * dot(lit, vec3(0.35, 0.5, 0.15)), night_vision);
    gl_FragColor = vec4(lit, colour.a);
}
