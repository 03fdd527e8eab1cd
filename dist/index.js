export * from './chunks/index.4HUEJMFF.cjs';
