export * from './chunks/index.YWU47BYO.cjs';
