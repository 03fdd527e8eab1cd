// Imported on first use, because execa takes 25 ms to load.
export { execa } from 'execa';
