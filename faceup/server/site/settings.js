// What `faceup export --site` sets. faceup/server/publishing.py describes each field.

export const SETTINGS = null;
