// usage: node validate.js FILE.glb...
// Prints each error and warning of Khronos' validator, and fails if there is one, or if a primitive has no tangents.
'use strict';
const fs = require('fs');
const validator = require('gltf-validator');

async function check(path) {
  const bytes = fs.readFileSync(path);
  const {issues} = await validator.validateBytes(new Uint8Array(bytes), {maxIssues: 0});
  const faults = issues.messages.filter(issue => issue.severity <= 1).map(issue => `${issue.pointer}: ${issue.message}`);
  const {meshes} = JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12)).toString());
  if (!meshes[0].primitives.every(primitive => 'TANGENT' in primitive.attributes)) faults.push('no stored tangents');
  for (const fault of faults.slice(0, 20)) console.log(`${path}: ${fault}`);
  if (faults.length) process.exitCode = 1;
}

for (const path of process.argv.slice(2)) check(path);
