export * from './chunks/index.TYXQK2NM.cjs';
